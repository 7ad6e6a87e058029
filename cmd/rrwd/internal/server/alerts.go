package server

import (
	"context"
	"time"

	"github.com/rrwd/rrwd"
)

type alertsQuery struct {
	After int64 `query:"after" minimum:"0" doc:"an alert_id, or the cursor of the answer before"`
	Limit int   `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"the most alerts in the answer"`
}

type latestAlertsQuery struct {
	Until time.Time `query:"until" doc:"only alerts up to this time, by the schema's clock"`
	Window
}

func (a api) addAlertReads() {
	get(a, "/alerts", "The feed of alerts after a cursor, oldest first", func(ctx context.Context, in *alertsQuery) (rrwd.AlertPage, error) {
		return a.client.AlertsAfter(ctx, in.After, in.Limit)
	})
	get(a, "/alerts/latest", "The alerts, newest first", func(ctx context.Context, in *latestAlertsQuery) (rrwd.List[rrwd.Alert], error) {
		return a.client.LatestAlerts(ctx, in.Until, in.window())
	})
}
