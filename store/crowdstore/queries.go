package crowdstore

import "github.com/rrwd/rrwd/sql"

var queries = sql.Bind[struct {
	TakeMessages, ReadInbox, EmptyInbox, ClearCrowds                                    sql.Query
	CrowdClock, ReadActiveMessages, DropActiveMessages, DropTexts, SaveCrowdHead        sql.Query
	ReadMutes, SaveMutes, LastCrowds, OpenStays, EndStays                               sql.Query
	SaveLives, StartPreview, PruneSnapshots, CountSnapshotsBetween                      sql.Query
	EraseMessages, EraseAuthors, EraseTerms                                             sql.Query
	TakeMessageBasket, TakeAuthorBaskets, PruneMessageBaskets, EraseUnusedKeys, CutFeed sql.Query
}]()
