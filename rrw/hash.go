package rrw

import (
	"crypto/sha256"
	"encoding/binary"
)

// An ID stands for a vertex: it is the hash of its key.
type ID = uint64

// KeyID returns the first eight bytes of the key's SHA-256. The hash is cryptographic so that
// nobody can make up a key with the same id as a given key.
func KeyID(key string) ID {
	sum := sha256.Sum256([]byte(key))
	return binary.BigEndian.Uint64(sum[:])
}

// A Seed chooses one of all possible sets of walks.
type Seed int64

// golden is 2^64 divided by the golden ratio. Its multiples keep the uses of one seed apart.
const golden = 0x9e3779b97f4a7c15

// mix is the finaliser of SplitMix64. It is a bijection, so two neighbours never tie.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// An order is a pseudo-random order of all vertices.
type order uint64

func (o order) of(u ID) uint64 { return mix(uint64(o) ^ u) }

// ringOrder gives each neighbour u of v its place: hash(seed, v, u).
func (s Seed) ringOrder(v ID) order { return order(mix(mix(uint64(s)+golden) ^ v)) }

// draw returns the walk's point on the ring of v, hash(seed, start, number, v), and its preference
// among the neighbours u, hash(seed, start, number, v, u).
func (s Seed) draw(w Walk, v ID) (point uint64, preference order) {
	point = mix(mix(mix(mix(uint64(s)-golden)^w.Start)^uint64(w.Number)) ^ v)
	return point, order(mix(point + golden))
}
