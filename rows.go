package rrwd

import (
	"context"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

var queries = sql.Bind[struct {
	CopyClusters, ChangesAfter, NewestUpdate, LoggedVertex, Trend                    sql.Query
	CommunityStatus, Communities, CommunitySizesFrom, SameCommunity, CommunityEvents sql.Query
	CrowdsAfter, CrowdEventsAfter, CrowdLife, CrowdTimeline, CrowdStats              sql.Query
	CrowdsAt, CurrentCrowds, LastCrowdWith, CrowdSizesAt, CrowdMates                 sql.Query
	CrowdMoment, CrowdCards, CrowdAuthorsAt, CrowdAuthorsEver                        sql.Query
	CrowdsAbout, CrowdsOfAuthor, SearchAuthors, LatestAlerts, UpdateLog              sql.Query
	LastAlert, AlertsBetween, SubscribeToAlerts, AcknowledgeAlerts                   sql.Query
	SharedWalks                                                                      sql.Query
	VertexPage, EdgePage, WalkPage, WalkPageOfShards, ClusterPage                    sql.Query
	CommunityPage                                                                    sql.Query
	SameCluster, Vertices, Edges, Walks, Clusters, FirstVertices                     sql.Query
	SetLabels, Labels, LabelsOf, LabelsLike, Search                                  sql.Query
	SearchVertices, StepsAmong                                                       sql.Query
	Related, RelatedToAll, Recommend                                                 sql.Query
	Status                                                                           sql.Query
}]()

// These read rows into structs whose fields are in the order of a query's columns.

func oneRow[T any](ctx context.Context, s *Session, query sql.Query, args ...any) (T, error) {
	return store.One(ctx, s.db, pgx.RowToStructByPos[T], query, args...)
}

func allRows[T any](ctx context.Context, s *Session, query sql.Query, args ...any) ([]T, error) {
	return store.All(ctx, s.db, pgx.RowToStructByPos[T], query, args...)
}

func streamRows[T any](ctx context.Context, s *Session, query sql.Query, args ...any) iter.Seq2[T, error] {
	return store.Stream(ctx, s.db, pgx.RowToStructByPos[T], query, args...)
}

// mapSlice converts each value. Its result is never nil, so that JSON has a list.
func mapSlice[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}
