package server

import (
	"context"

	"github.com/rrwd/rrwd"
)

type alertsQuery struct {
	After int64 `query:"after" minimum:"0" doc:"an alert_id, or the cursor of the answer before"`
	Limit int   `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"the most alerts in the answer"`
}

func (a api) addAlertReads() {
	get(a, "/alerts", "The feed of alerts after a cursor, oldest first", func(ctx context.Context, in *alertsQuery) (rrwd.AlertPage, error) {
		return a.client.AlertsAfter(ctx, in.After, in.Limit)
	})
}
