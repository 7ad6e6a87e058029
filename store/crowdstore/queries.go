package crowdstore

import "github.com/rrwd/rrwd/sql"

var queries = sql.Bind[struct {
	EraseAuthors, SaveLives, StartPreview, PruneSnapshots, CountSnapshotsBetween     sql.Query
	TakeMessages, ReadInbox, EmptyInbox, ClearCrowds                                 sql.Query
	LastMembers, ReadCrowdAuthors, ReadCrowdTerms, SaveCrowdHead, DeleteCrowdRecords sql.Query
}]()
