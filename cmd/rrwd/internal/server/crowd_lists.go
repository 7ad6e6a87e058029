package server

import (
	"context"
	"fmt"
	"time"

	"github.com/rrwd/rrwd"
)

// Moment is the parameter of every read of the crowds at one time.
type Moment struct {
	At time.Time `query:"at" doc:"the last snapshot up to this time, by default a preview of the present"`
}

// Choice is the parameters that pick among the crowds of one time.
type Choice struct {
	Moment
	ID     int64  `query:"crowd" doc:"only this crowd"`
	Author string `query:"author" doc:"only this author's crowd, which need not have an id yet"`
}

func (c Choice) choice() rrwd.CrowdChoice {
	return rrwd.CrowdChoice{At: c.At, ID: c.ID, Author: c.Author}
}

// Authors are some names. They are not called items, since those are keys and get labels.
type Authors struct {
	Authors []string `json:"authors"`
	Total   int      `json:"total"`
}

func authors(list rrwd.List[string], err error) (Authors, error) {
	return Authors{list.Items, list.Total}, err
}

type (
	cardsQuery struct {
		Choice
		Sort string `query:"sort" enum:"size,growth,newest" default:"size"`
		Window
	}
	membersQuery struct {
		Choice
		Ever bool `query:"ever" doc:"those of any time; it goes with crowd alone"`
		Window
	}
	crowdSearchQuery struct {
		Words  string `query:"words" doc:"the starts of a crowd's terms at some time; this reads the terms of all snapshots"`
		Author string `query:"author" doc:"instead of words, a member at some time"`
		Window
	}
	authorSearchQuery struct {
		Text string `query:"text" required:"true" doc:"any part of a name, in any case; this reads all memberships"`
		Window
	}
)

func (a api) addCrowdLists() {
	c := a.client
	get(a, "/crowds/moment", "The time of a snapshot, and of those before and after it", func(ctx context.Context, in *Moment) (rrwd.CrowdMoment, error) {
		return c.CrowdMomentAt(ctx, in.At)
	})
	get(a, "/crowds/cards", "The crowds of one time, each with a few authors", func(ctx context.Context, in *cardsQuery) (rrwd.List[rrwd.CrowdCard], error) {
		return c.CrowdCards(ctx, in.choice(), rrwd.CrowdOrder(in.Sort), in.window())
	})
	get(a, "/crowd/authors", "The members of one crowd", func(ctx context.Context, in *membersQuery) (Authors, error) {
		if !in.Ever {
			return authors(c.CrowdAuthors(ctx, in.choice(), in.window()))
		} else if in.ID == 0 || in.Author != "" || !in.At.IsZero() {
			return Authors{}, fmt.Errorf("%w: ever goes with crowd, and with neither author nor at", rrwd.ErrInvalid)
		}
		return authors(c.CrowdAuthorsEver(ctx, in.ID, in.window()))
	})
	get(a, "/crowds/search", "The crowds of any time that had some terms or an author, latest first", func(ctx context.Context, in *crowdSearchQuery) (rrwd.List[rrwd.CrowdMatch], error) {
		if (in.Words == "") == (in.Author == "") {
			return rrwd.List[rrwd.CrowdMatch]{}, fmt.Errorf("%w: give either words or author", rrwd.ErrInvalid)
		} else if in.Author != "" {
			return c.CrowdsOfAuthor(ctx, in.Author, in.window())
		}
		return c.CrowdsAbout(ctx, in.Words, in.window())
	})
	get(a, "/authors/search", "The authors who are or were in a crowd, by name", func(ctx context.Context, in *authorSearchQuery) (Authors, error) {
		return authors(c.SearchAuthors(ctx, in.Text, in.window()))
	})
}
