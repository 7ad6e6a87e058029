package engine

import (
	"context"
	"fmt"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/alertstore"
	"github.com/rrwd/rrwd/store/communitystore"
	"github.com/rrwd/rrwd/store/crowdstore"
	"github.com/rrwd/rrwd/store/followstore"
	"github.com/rrwd/rrwd/store/graphstore"
	"github.com/rrwd/rrwd/store/rankstore"
)

// Clear deletes everything but the settings.
func (e *Engine) Clear(ctx context.Context) error {
	return e.DB.Update(ctx, e.Wait, func(tx *store.Tx, state store.State) error {
		for _, clearPart := range []func(context.Context, *store.Tx) error{store.ClearQueue, store.ClearLabels, clearCrowds, clearGraph} {
			if err := clearPart(ctx, tx); err != nil {
				return err
			}
		}
		return store.SaveSettings(ctx, tx, withRestartedClock(state, false).Settings)
	})
}

func clearCrowds(ctx context.Context, tx *store.Tx) error {
	if err := alertstore.ClearCrowds(ctx, tx); err != nil {
		return err
	}
	if err := followstore.ForgetMessages(ctx, tx); err != nil {
		return err
	}
	return crowdstore.Clear(ctx, tx)
}

func clearGraph(ctx context.Context, tx *store.Tx) error {
	if err := alertstore.ClearTags(ctx, tx); err != nil {
		return err
	}
	if err := communitystore.Clear(ctx, tx); err != nil {
		return err
	}
	if err := rankstore.Clear(ctx, tx); err != nil {
		return err
	}
	return graphstore.Clear(ctx, tx)
}

// dropMessages deletes the crowds, and the graph if their hashtags feed it. It returns the state after that.
func (e *Engine) dropMessages(ctx context.Context, tx *store.Tx, state store.State, keepClock bool) (store.State, error) {
	if state.Settings.Hashtags && state.HasHashtags {
		if err := e.checkHashtagsMayGo(state); err != nil {
			return state, err
		}
		if err := clearGraph(ctx, tx); err != nil {
			return state, err
		}
		cleared, err := store.ReadState(ctx, tx)
		if err != nil {
			return state, err
		}
		cleared.Attempt = state.Attempt
		state = cleared
	}
	if state.Vertices == 0 {
		state = withRestartedClock(state, keepClock)
	}
	return state, clearCrowds(ctx, tx)
}

// checkHashtagsMayGo refuses to drop a graph of hashtags unasked if it holds more than those.
func (e *Engine) checkHashtagsMayGo(state store.State) error {
	if !state.Settings.Hashtags || !state.HasHashtags || !state.HasOtherInput || e.Discard {
		return nil
	}
	return fmt.Errorf("%w: the graph goes with the messages' hashtags, but other writes have added to it too (baskets in all: %d); "+
		"to keep it, first set hashtags=false", fault.ErrWouldDiscard, state.Baskets)
}

func withRestartedClock(state store.State, keepSetting bool) store.State {
	clock := state.Clock()
	clock.Restart(keepSetting)
	state.SetClock(clock)
	return state
}
