package server

import (
	"context"
	"encoding/hex"
	"hash/fnv"
	"io"
	"slices"
	"time"

	"github.com/rrwd/rrwd"
)

// A SnapshotPage is a page of the crowds at one time.
type SnapshotPage struct {
	At      time.Time `json:"at,omitzero" doc:"absent if there is no such snapshot"`
	Preview bool      `json:"preview"`
	Active  int       `json:"active" doc:"authors, in a crowd or not"`
	Waiting int64     `json:"waiting,omitzero" doc:"messages that the next preview will add"`
	Slice[rrwd.Crowd]
}

type (
	snapshotQuery struct {
		Moment
		About  string `query:"about" doc:"a word among the crowd's terms"`
		Author string `query:"author" doc:"one of the crowd's members"`
		Sort   string `query:"sort" enum:"size,growth" default:"size" doc:"growth is counted from the last snapshot that is an hour or more older"`
		Paging
	}
	timelineQuery struct {
		Period
		Window
	}
	authorQuery struct {
		Author string `query:"author" required:"true"`
		Top
	}
	crowdQuery struct {
		ID      int64 `query:"crowd" required:"true"`
		Outline bool  `query:"outline" doc:"leave out the members"`
	}
)

func (a api) addCrowdReads() {
	c := a.client
	getAfter(a, "/crowds", "Every crowd that a snapshot has named", c.CrowdsAfter, func(crowd rrwd.CrowdSummary) int64 { return crowd.ID })
	getAfter(a, "/crowds/events", "The births, splits, merges and ends of crowds", c.CrowdEventsAfter, func(event rrwd.CrowdEvent) rrwd.CrowdEvent { return event })
	get(a, "/crowds/snapshot", "The crowds of one time with their members, in order of size or growth", func(ctx context.Context, in *snapshotQuery) (SnapshotPage, error) {
		snapshot, err := c.Crowds(ctx, rrwd.CrowdFilter{At: in.At, About: in.About, Author: in.Author, ByGrowth: in.Sort == "growth"})
		if err != nil {
			return SnapshotPage{}, err
		}
		slices.SortFunc(snapshot.Crowds, func(a, b rrwd.Crowd) int { return crowdRank(a).compare(crowdRank(b)) })
		page, err := pageAfter(in.Paging, snapshot.Crowds, crowdRank)
		return SnapshotPage{snapshot.At, snapshot.Preview, snapshot.Active, snapshot.Waiting, page}, err
	})
	get(a, "/crowds/timeline", "The sizes of the largest crowds over time", func(ctx context.Context, in *timelineQuery) (rrwd.CrowdTimeline, error) {
		timeline, err := c.CrowdTimeline(ctx, in.Until, in.duration(), in.end())
		timeline.Crowds = skipped(in.Window, timeline.Crowds)
		return timeline, err
	})
	get(a, "/author", "What an author shares with the crowd, and the nearest authors", func(ctx context.Context, in *authorQuery) (rrwd.AuthorExplanation, error) {
		return c.ExplainAuthor(ctx, in.Author, in.Limit)
	})
	get(a, "/crowd", "The life of one crowd", func(ctx context.Context, in *crowdQuery) (rrwd.CrowdLife, error) {
		if in.Outline {
			return c.CrowdOutline(ctx, in.ID)
		}
		return c.CrowdLife(ctx, in.ID)
	})
}

// crowdRank tells crowds of one growth and size apart by their members, since those of a preview may have no id.
func crowdRank(crowd rrwd.Crowd) rank {
	members := fnv.New64a()
	for _, member := range crowd.Members {
		_, _ = io.WriteString(members, member.Author+"\x00") // a hash does not fail
	}
	return rank{First: -int64(crowd.Growth), Second: -int64(len(crowd.Members)), Key: hex.EncodeToString(members.Sum(nil))}
}
