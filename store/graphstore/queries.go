package graphstore

import "github.com/rrwd/rrwd/sql"

var queries = sql.Bind[struct {
	BasketsBefore, CountBaskets, OldestBasket                                               sql.Query
	LastUpdateUntil, SpanStart, FirstUpdate, ChangesInSpan, ChangesOfVertex, ActivityInSpan sql.Query
	LoggedVertex, LoggedKeys, UpdateTimes, WeightsBetween                                   sql.Query
	InsertLog, LogUpdate, PruneLog, PruneKeys, CountUpdates                                 sql.Query
	SetInputKind, Savepoint, TakeQueue, DropQueue, PutQueueBack, Reject                     sql.Query
	CountQueuedImport                                                                       sql.Query
	RowsOf, RowsBetween, RowsAt, DeleteRows, PutRows                                        sql.Query
	DeleteAllRows, Analyze, ClearGraph                                                      sql.Query
	KeysOf, KeysBetween, PutKeys, CountKeyless, WithoutEdges                                sql.Query
}]()
