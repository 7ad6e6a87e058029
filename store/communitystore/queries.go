package communitystore

import "github.com/rrwd/rrwd/sql"

var queries = sql.Bind[struct {
	CommunityState, CountCommunityChanges, FinishCommunityPass, AnalyzeCommunities, PlacementsOf, PlacementsBetween sql.Query
	DeletePlacements, EmptyCommunities, LogCommunityEvents, ClearCommunities                                        sql.Query
}]()
