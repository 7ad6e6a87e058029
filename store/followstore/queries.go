package followstore

import "github.com/rrwd/rrwd/sql"

var queries = sql.Bind[struct {
	FollowFragments, FollowDDL, FollowOpen, FollowEnableAlways, Unfollow                                         sql.Query
	FollowState, FollowNames, FollowParts, FollowSetDirection, FollowSetFingerprints                             sql.Query
	FollowTable, FollowColumns, FollowUnique, FollowForeignKeys, FollowNoteChildren                              sql.Query
	FollowTake, FollowLooseEnds, FollowForget, FollowLoad, FollowLoadSkipped, FollowRollBack                     sql.Query
	FollowKeep, FollowLeave, FollowSavepoint, FollowEnter, FollowScan                                            sql.Query
	FollowWaiting, FollowTableItems, FollowStoredBaskets, FollowTableEdges, FollowTableVertices, Edges           sql.Query
	Vertices                                                                                                     sql.Query
	FollowProbe, FollowProbed, FollowProbeCondition, FollowReferenced, FollowProbedColumns                       sql.Query
	FollowLabelDDL, FollowLabelState, FollowLabelLoad, FollowLabelTake, FollowLabelDifferences, FollowLabelCount sql.Query
	FollowMessageDDL, FollowMessageState, FollowMessageChanges, FollowMessageTake, FollowMessageDifferences      sql.Query
	FollowMessageOldest, FollowMessageForget, FollowMessageCount, FollowTriggers                                 sql.Query
	FollowProbeWhole, FollowProbedWhole, FollowProbePart, FollowProbedPart                                       sql.Query
}]()
