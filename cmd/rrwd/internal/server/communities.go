package server

import (
	"context"

	"github.com/rrwd/rrwd"
)

// CommunityMembers is one community, and a page of its members.
type CommunityMembers struct {
	Community int64 `json:"community" doc:"0 if the vertex came after the last pass"`
	Slice[string]
}

type communityQuery struct {
	Vertex string `query:"vertex" required:"true"`
	Paging
}

func (a api) addCommunityReads() {
	c := a.client
	getView(a, "/communities", "The community of each vertex", c.CommunityPage)
	get(a, "/communities/sizes", "The communities with their leading members, largest first", func(ctx context.Context, in *Paging) (Slice[rrwd.Community], error) {
		after, err := decodeCursor[[2]int64](in.After)
		if err != nil {
			return Slice[rrwd.Community]{}, err
		}
		communities, total, err := c.LargestCommunitiesAfter(ctx, rrwd.Community{Size: after[0], ID: after[1]}, in.Limit+1)
		page := firstPage(communities, in.Limit, func(last rrwd.Community) [2]int64 { return [2]int64{last.Size, last.ID} })
		return Slice[rrwd.Community]{page, total}, err
	})
	get(a, "/communities/status", "When the communities were computed, and whether they are stale", func(ctx context.Context, _ *struct{}) (rrwd.CommunityStatus, error) {
		return c.CommunityStatus(ctx)
	})
	get(a, "/community", "The members of a vertex's community", func(ctx context.Context, in *communityQuery) (CommunityMembers, error) {
		id, members, err := c.SameCommunity(ctx, in.Vertex)
		if err != nil {
			return CommunityMembers{}, err
		}
		page, err := pageAfter(in.Paging, members, func(key string) rank { return rank{Key: key} })
		return CommunityMembers{id, page}, err
	})
}
