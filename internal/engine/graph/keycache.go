package graph

import (
	"hash/maphash"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/rrw"
)

// A keyCache remembers the ids of keys. These lookups limit how fast a large file is read, and they mostly
// wait for memory. So, unlike a map, the cache reads one cache line for a lookup, lets the caller prefetch
// many slots at once, and takes the same room for keys of any length.
type keyCache struct {
	seeds    [2]maphash.Seed
	slots    []keySlot
	used     int
	maxSlots int
}

// A fingerprint stands for a key. Its 127 bits are hashed with seeds that no one can know.
type fingerprint [2]uint64

type keySlot struct {
	key fingerprint // zero if the slot is empty
	id  rrw.ID
}

func newKeyCache(budget int64) keyCache {
	const slotBytes = 24
	return keyCache{
		seeds:    [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()},
		slots:    make([]keySlot, 64),
		maxSlots: int(budget / slotBytes / 2), // while it grows, there are two tables
	}
}

func (c *keyCache) fingerprint(key string) fingerprint {
	return fingerprint{maphash.String(c.seeds[0], key), maphash.String(c.seeds[1], key) | 1}
}

// find returns the slot of a key, or the empty one where it belongs.
func (c *keyCache) find(key fingerprint) *keySlot {
	for i := radix.Bucket(key[0], len(c.slots)); ; i++ {
		if i == len(c.slots) {
			i = 0
		}
		if slot := &c.slots[i]; slot.key[1] == 0 || slot.key == key {
			return slot
		}
	}
}

// warm has the processor fetch the slots of many keys together. Go has no prefetch, so it reads them.
//
//go:noinline
func (c *keyCache) warm(keys []fingerprint) (sum uint64) {
	for i := range keys {
		sum += c.slots[radix.Bucket(keys[i][0], len(c.slots))].id
	}
	return sum
}

func (c *keyCache) get(key fingerprint) (rrw.ID, bool) {
	slot := c.find(key)
	return slot.id, slot.key[1] != 0
}

// put adds a new key. A cache that is full forgets all that it holds.
func (c *keyCache) put(key fingerprint, id rrw.ID) {
	c.used++
	if c.used > len(c.slots)/2 {
		c.makeRoom()
	}
	*c.find(key) = keySlot{key, id}
}

func (c *keyCache) makeRoom() {
	old := c.slots
	if len(old) >= c.maxSlots {
		clear(old)
		c.used = 1
		return
	}
	c.slots = make([]keySlot, min(4*len(old), c.maxSlots))
	for _, slot := range old {
		if slot.key[1] != 0 {
			*c.find(slot.key) = slot
		}
	}
}

// forget gives the key's slot a fingerprint that matches no key. Emptying the slot would hide the keys
// that were placed behind it.
func (c *keyCache) forget(key fingerprint) {
	if slot := c.find(key); slot.key[1] != 0 {
		slot.key[1] = 2 // no fingerprint is even
	}
}
