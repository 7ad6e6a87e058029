package server

import (
	"context"
	"fmt"
	"time"

	"github.com/rrwd/rrwd"
)

// maxFeedRows bounds the memory of an answer, which cannot end in the middle of an update.
const maxFeedRows = 250_000

// Period is the parameters of every read of a stretch of time.
type Period struct {
	Length length    `query:"period" default:"1d" doc:"such as 90m, 24h or 30d"`
	Until  time.Time `query:"until" doc:"the end of the period, by default the latest there is"`
}

// A length is a struct because huma reads any parameter of an integer kind as a number.
type length struct{ rrwd.Duration }

func (p Period) duration() time.Duration { return time.Duration(p.Length.Duration) }

// Updates are part of the log, and where the log begins.
type Updates struct {
	rrwd.List[rrwd.LoggedUpdate]
	First time.Time `json:"first,omitzero" doc:"the time of the oldest update that is kept"`
}

type (
	feedQuery struct {
		After int64 `query:"after" required:"true" doc:"an update_id of the status, or the cursor of the answer before"`
		Limit int   `query:"limit" default:"1000" minimum:"1" maximum:"10000" doc:"the answer ends with the update that reaches this many rows"`
	}
	digestQuery struct {
		Vertex       string `query:"vertex" doc:"only the cluster of this vertex"`
		Flickers     bool   `query:"flickers" doc:"list those too"`
		OnlyFlickers bool   `query:"only_flickers" doc:"list no other changes"`
		Period
		Window
	}
)

func (a api) addChangeReads() {
	c := a.client
	get(a, "/changes", "The feed of cluster changes after a cursor, in whole updates", a.readFeed)
	get(a, "/changes/digest", "The changes that matter, and the vertices that are new or rising", func(ctx context.Context, in *digestQuery) (rrwd.Digest, error) {
		return c.Digest(ctx, rrwd.DigestOptions{
			Period: in.duration(), Until: in.Until, Vertex: in.Vertex, Flickers: in.Flickers, OnlyFlickers: in.OnlyFlickers,
			Skip: in.Skip, Limit: in.Limit,
		})
	})
	get(a, "/trend", "The level of a pair over time", func(ctx context.Context, in *Ends) (rrwd.Page[rrwd.TrendPoint], error) {
		return singlePage(c.Trend(ctx, in.Vertex, in.Member))
	})
	get(a, "/updates", "The last updates that changed something", func(ctx context.Context, in *Window) (Updates, error) {
		log, err := c.UpdateLog(ctx, in.window())
		if err != nil || log.Total == 0 {
			return Updates{List: log}, err
		}
		oldest, err := c.UpdateLog(ctx, rrwd.Window{Skip: log.Total - 1, Limit: 1})
		if len(oldest.Items) == 0 { // it has just expired
			return Updates{List: log}, err
		}
		return Updates{log, oldest.Items[0].At}, nil
	})
}

func (a api) readFeed(ctx context.Context, in *feedQuery) (rrwd.ChangePage, error) {
	feed := rrwd.ChangePage{Changes: []rrwd.ClusterChange{}, Cursor: in.After}
	for page, err := range a.client.ChangesAfter(ctx, in.After) {
		if err != nil {
			return feed, err
		}
		feed.Changes, feed.Cursor = append(feed.Changes, page.Changes...), page.Cursor
		switch rows := len(feed.Changes); {
		case rows > maxFeedRows:
			return feed, fmt.Errorf("%w: update %d changed more than an answer holds; copy the clusters again",
				rrwd.ErrStaleCursor, feed.Changes[rows-1].UpdateID)
		case rows >= in.Limit && feed.Changes[rows-1].UpdateID <= feed.Cursor:
			return feed, nil
		}
	}
	return feed, nil
}
