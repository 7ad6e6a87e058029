package main

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/spf13/pflag"

	"github.com/rrwd/rrwd"
)

// A replay holds the value of an import's --replay flag, and the replay's report.
type replay struct {
	step   time.Duration // 0 for a plain import
	report rrwd.ReplayReport
}

func (r *replay) addFlag(flags *pflag.FlagSet) {
	flags.Func("replay", "update once for each `step` of the file's own time, such as 1h or 1d", func(text string) error {
		if (*rrwd.Duration)(&r.step).UnmarshalText([]byte(text)) != nil || r.step < rrwd.MinReplayStep {
			return fmt.Errorf("it must be a duration such as 1h or 1d, and at least %s", rrwd.MinReplayStep)
		}
		return nil
	})
}

func (r *replay) loadBaskets(c *rrwd.Client, ctx context.Context, //nolint:revive // the shape of a method expression
	items iter.Seq2[rrwd.BasketItem, error], options rrwd.ImportOptions,
) (_ rrwd.ImportReport, err error) {
	if r.step == 0 {
		return c.ImportBaskets(ctx, items, options)
	}
	r.report, err = c.ReplayBaskets(ctx, items, r.step, options)
	return r.report.ImportReport, err
}

func (r *replay) loadMessages(c *rrwd.Client, ctx context.Context, //nolint:revive // the shape of a method expression
	messages iter.Seq2[rrwd.Message, error], options rrwd.ImportOptions,
) (_ rrwd.ImportReport, err error) {
	if r.step == 0 {
		return c.ImportMessages(ctx, messages, options)
	}
	r.report, err = c.ReplayMessages(ctx, messages, r.step, options)
	return r.report.ImportReport, err
}

func (r *replay) steps() *rrwd.ReplaySteps {
	if r.step == 0 {
		return nil
	}
	return &r.report.ReplaySteps
}

func (r *replay) describe() []string {
	if r.step == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("Replayed %s to %s UTC in %s; 'rrwd changes' shows the last day.",
		utc(r.report.From), utc(r.report.To), count(r.report.Updates, "update"))}
	if late := r.report.Late; late > 0 {
		lines = append(lines, fmt.Sprintf("The graph's clock had passed %s, whose rows went into the first update; --replace replays them all.", count(late, "step")))
	}
	return lines
}
