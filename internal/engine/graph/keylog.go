package graph

import (
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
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
	pinKey           // added by name
	removeKey
	mentionKey // neither added nor removed, but checked for a collision
)

// A keyLog turns keys into ids, and records which vertices come and go.
type keyLog struct {
	events *spill.Shuffle[keyEvent]
	writer *spill.Writer[keyEvent]

	added keyCache // keys that need no further event
}

func newKeyLog(e env) *keyLog {
	events := spill.NewShuffle[keyEvent](e.Space)
	return &keyLog{events: events, writer: events.Writer(), added: newKeyCache(e.Memory / 4)}
}

func (l *keyLog) add(key string) rrw.ID { return l.addFingerprinted(key, l.added.fingerprint(key)) }

func (l *keyLog) addFingerprinted(key string, hash fingerprint) rrw.ID {
	id, found := l.added.get(hash)
	if !found {
		id = l.record(key, addKey)
		l.added.put(hash, id)
	}
	return id
}

// addEnds adds the ends of many edges, which is faster than one by one.
func (l *keyLog) addEnds(edges []Edge, use func(source, target rrw.ID, weight float64)) {
	const together = 128
	var prints [2 * together]fingerprint
	for edges := range slices.Chunk(edges, together) {
		for i := range edges {
			prints[2*i], prints[2*i+1] = l.added.fingerprint(edges[i].Source), l.added.fingerprint(edges[i].Target)
		}
		l.added.warm(prints[:2*len(edges)])
		for i := range edges {
			use(l.addFingerprinted(edges[i].Source, prints[2*i]), l.addFingerprinted(edges[i].Target, prints[2*i+1]), edges[i].Weight)
		}
	}
}

func (l *keyLog) remove(key string) rrw.ID {
	l.added.forget(l.added.fingerprint(key))
	return l.record(key, removeKey)
}

func (l *keyLog) pin(key string) { l.record(key, pinKey) }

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
		key = append(key, event.text[:]...)
		if len(key) >= int(event.size) {
			use(key[:event.size], event.action)
			key = key[:0]
		}
	}
}
