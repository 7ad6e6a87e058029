package rrwd

import (
	"context"
	"sync"

	"github.com/rrwd/rrwd/internal/engine"
)

// A passRunner runs the updates of an [Updater], and beside them the passes over communities that they call
// for. While a pass runs, it and the updates each have half of the memory.
type passRunner struct {
	client     *Client
	background *sync.WaitGroup
	running    chan error // gets the outcome of the pass; nil if there is none
}

func (p *passRunner) update(ctx context.Context) (Report, error) {
	half := *p.client
	half.engine.Resources.Memory /= 2
	client, job := p.client, engine.Job{}
	if half.engine.Resources.Memory >= MinMemory {
		job.PassMemory = half.engine.Resources.Memory
	}
	if p.running != nil {
		client = &half
	}
	report, passIsDue, err := client.runJob(ctx, job)
	if passIsDue && p.running == nil {
		outcome := make(chan error, 1)
		p.running = outcome
		p.background.Go(func() {
			endTurn, err := half.takeTurn(ctx)
			if err == nil {
				defer endTurn()
				err = half.engine.PassBesideUpdates(ctx)
			}
			outcome <- err
		})
	}
	return report, err
}

// collect returns the error of a pass that has ended since the last call.
func (p *passRunner) collect() error {
	select {
	case err := <-p.running:
		p.running = nil
		return err
	default:
		return nil
	}
}
