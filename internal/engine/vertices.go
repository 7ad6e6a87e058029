package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A keyEvent is something that a batch does with a key. Records have a fixed size, so a long key
// goes on in the records that follow.
type keyEvent struct {
	size   uint16
	action keyAction
	text   [21]byte
}

type keyAction uint8

const (
	addKey keyAction = iota
	removeKey
	mentionKey // neither, but it must not be taken for another key
)

// A keyLog turns keys into ids, and records which vertices come and go.
type keyLog struct {
	events *spill.Shuffle[keyEvent]
	writer *spill.Writer[keyEvent]

	added keyCache // keys that need no further event
}

func (u *update) newKeyLog() *keyLog {
	events := spill.NewShuffle[keyEvent](u.space)
	return &keyLog{events: events, writer: events.Writer(), added: newKeyCache(u.Memory / 4)}
}

func (l *keyLog) add(key string) rrw.ID { return l.addAs(key, l.added.fingerprint(key)) }

func (l *keyLog) addAs(key string, as fingerprint) rrw.ID {
	id, found := l.added.get(as)
	if !found {
		id = l.record(key, addKey)
		l.added.put(as, id)
	}
	return id
}

// addEnds adds the ends of many edges, which is faster than one by one.
func (l *keyLog) addEnds(edges []store.Edge, use func(source, target rrw.ID, weight float64)) {
	const together = 128
	var prints [2 * together]fingerprint
	for edges := range slices.Chunk(edges, together) {
		for i := range edges {
			prints[2*i], prints[2*i+1] = l.added.fingerprint(edges[i].Source), l.added.fingerprint(edges[i].Target)
		}
		l.added.warm(prints[:2*len(edges)])
		for i := range edges {
			use(l.addAs(edges[i].Source, prints[2*i]), l.addAs(edges[i].Target, prints[2*i+1]), edges[i].Weight)
		}
	}
}

func (l *keyLog) remove(key string) rrw.ID {
	l.added.forget(l.added.fingerprint(key))
	return l.record(key, removeKey)
}

func (l *keyLog) mention(key string) rrw.ID { return l.record(key, mentionKey) }

func (l *keyLog) record(key string, action keyAction) rrw.ID {
	id := rrw.KeyID(key)
	for event := (keyEvent{size: uint16(len(key)), action: action}); key != ""; {
		key = key[copy(event.text[:], key):]
		l.writer.Add(id, event)
	}
	return id
}

// eachEvent puts the keys of one id's events together again.
func eachEvent(events []radix.Record[keyEvent], use func(key []byte, action keyAction)) {
	key := make([]byte, 0, 64)
	for i := range events {
		event := &events[i].Value
		if key = append(key, event.text[:]...); len(key) >= int(event.size) {
			use(key[:event.size], event.action)
			key = key[:0]
		}
	}
}

// A collision is a key that cannot be stored because another has its id.
type collision struct{ owner, newcomer string }

type collisions []collision

func (all collisions) newcomers() []string {
	keys := make([]string, len(all))
	for i, c := range all {
		keys[i] = c.newcomer
	}
	return keys
}

// settle returns the key that an id has after its events, or "" if it has none. The key that was
// stored, or else the first one added, owns the id.
func (all *collisions) settle(stored string, events []radix.Record[keyEvent]) string {
	owner, present := stored, stored != ""
	eachEvent(events, func(key []byte, action keyAction) {
		if owner == "" && action == addKey {
			owner = string(key)
		}
	})
	eachEvent(events, func(key []byte, action keyAction) {
		if owner != "" && owner != string(key) {
			*all = append(*all, collision{owner, string(key)})
		} else if action != mentionKey {
			present = action == addKey
		}
	})
	if !present {
		return ""
	}
	return owner
}

// storeVertices adds and removes the vertices of a log; with replace, all others are removed. If
// there are collisions, the caller must undo its writes.
func (u *update) storeVertices(ctx context.Context, log *keyLog, replace bool) (collisions, error) {
	defer log.events.Close()
	log.added = keyCache{}
	log.writer.Release()
	if err := errors.Join(log.events.Seal(), u.tx.Flush()); err != nil {
		return nil, err
	}
	bytes := 4 * log.events.Bytes()
	if replace {
		bytes += u.tx.Vertices * vertexBytes
	}
	var all collisions
	var growth int64
	err := u.each(ctx, "storing vertices", u.split(bytes), func(ctx context.Context, r spill.Range) error {
		return log.events.Read(r, func(events []radix.Record[keyEvent]) error {
			scope := store.Only(radix.Keys(events))
			if replace {
				scope = store.Between(r.Bounds())
			}
			grew, found, err := u.storeKeys(ctx, scope, events, replace)
			u.locked(func() { all, growth = append(all, found...), growth+grew })
			return err
		})
	})
	if len(all) == 0 {
		u.tx.Vertices += growth
	}
	return all, err
}

// vertexBytes is about the memory that a loaded key takes.
const vertexBytes = 128

func (u *update) storeKeys(ctx context.Context, scope store.Scope, events []radix.Record[keyEvent], replace bool,
) (growth int64, found collisions, err error) {
	gone, err := u.tx.Keys(ctx, scope)
	if err != nil {
		return 0, nil, err
	}
	var ids []rrw.ID
	var keys []string
	for id, group := range radix.Groups(events) {
		before := gone[id]
		if replace {
			before = ""
		}
		if after := found.settle(before, group); after == gone[id] {
			delete(gone, id)
		} else if after != "" {
			ids, keys = append(ids, id), append(keys, after)
		}
	}
	return int64(len(ids) - len(gone)), found, u.tx.WriteKeys(slices.Collect(maps.Keys(gone)), ids, keys)
}
