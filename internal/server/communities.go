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
		from, err := decodeCursor[uint32](in.After)
		if err != nil {
			return Slice[rrwd.Community]{}, err
		}
		communities, total, err := c.LargestCommunitiesFrom(ctx, int64(from), in.Limit)
		return sliceAt(from, communities, total), err
	})
	get(a, "/community", "The members of a vertex's community", func(ctx context.Context, in *communityQuery) (CommunityMembers, error) {
		id, members, err := c.SameCommunity(ctx, in.Vertex)
		page, err := slice(in.Paging, members, err)
		return CommunityMembers{id, page}, err
	})
}
