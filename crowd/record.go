package crowd

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// ErrDamaged means that a record is not as [Stream.Save] made it.
var ErrDamaged = errors.New("a saved author or term is damaged")

// A packer writes a record as varints. Texts and lists start with their length. A float is written
// as its bits, so that a restored stream computes the very same values.
type packer []byte

func (p *packer) int(n int64)      { *p = binary.AppendVarint(*p, n) }
func (p *packer) length(n int)     { p.int(int64(n)) }
func (p *packer) float(f float32)  { p.int(int64(math.Float32bits(f))) }
func (p *packer) text(text string) { p.length(len(text)); *p = append(*p, text...) }

type unpacker struct {
	rest   string
	failed bool
}

func (u *unpacker) int() int64 {
	n, size := binary.Varint([]byte(u.rest[:min(len(u.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		u.failed = true
		return 0
	}
	u.rest = u.rest[size:]
	return n
}

func (u *unpacker) length() int {
	n := u.int()
	if n < 0 || n > int64(len(u.rest)) {
		u.failed = true
		return 0
	}
	return int(n)
}

func (u *unpacker) float() float32 { return math.Float32frombits(uint32(u.int())) }

func (u *unpacker) text() string {
	n := u.length()
	text := u.rest[:n]
	u.rest = u.rest[n:]
	return text
}

func (u *unpacker) end(key string) error {
	if u.failed || u.rest != "" {
		return fmt.Errorf("%w: %q", ErrDamaged, key)
	}
	return nil
}

func packScore(score fading) []byte {
	var p packer
	p.int(int64(math.Float64bits(score.Value)))
	p.int(score.At)
	return p
}

func (v *vocabulary) unpackTerm(record Record) error {
	u, id := unpacker{rest: string(record.Data)}, v.intern(record.Key)
	v.terms[id].score, v.terms[id].stored = fading{math.Float64frombits(uint64(u.int())), u.int()}, true
	return u.end(record.Key)
}

func (s *Stream) packAuthor(a *author) []byte {
	p, stale := make(packer, 0, 64+16*(len(a.profile.counts)+len(a.vector))), int64(0)
	if a.stale {
		stale = 1
	}
	for _, n := range [...]int64{a.lastAt, a.profile.landmark, a.serial, 0, int64(a.signature), stale} {
		p.int(n)
	}
	p.text(a.messageID)
	for _, entries := range [...][]entry{a.profile.counts, a.vector} {
		p.length(len(entries))
		for _, e := range entries {
			p.text(s.vocabulary.terms[e.term].text)
			p.float(e.value)
		}
	}
	p.length(len(a.links))
	for _, l := range a.links {
		p.int(a.serial - l.serial)
		p.float(l.cosine)
	}
	p.length(len(a.seen))
	for _, id := range slices.Sorted(maps.Keys(a.seen)) {
		p.int(int64(id))
		p.int(a.lastAt - a.seen[id])
	}
	return p
}

func (s *Stream) unpackAuthor(record Record) error {
	u, a := unpacker{rest: string(record.Data)}, &author{key: record.Key, stored: true}
	a.lastAt, a.profile.landmark, a.serial, _ = u.int(), u.int(), u.int(), u.int()
	a.signature, a.stale, a.messageID = uint64(u.int()), u.int() == 1, strings.Clone(u.text())
	for _, entries := range [...]*[]entry{&a.profile.counts, &a.vector} {
		*entries = make([]entry, u.length())
		for i := range *entries {
			(*entries)[i] = entry{s.vocabulary.intern(u.text()), u.float()}
		}
	}
	a.links = make([]link, u.length())
	for i := range a.links {
		a.links[i] = link{a.serial - u.int(), u.float()}
	}
	for range u.length() {
		a.remember(uint64(u.int()), a.lastAt-u.int())
	}
	a.lastAt = min(a.lastAt, s.clock) // a migration may have set the clock back
	s.authors[a.key] = a
	u.failed = u.failed || a.serial < 0 || a.serial > s.lastSerial
	return u.end(record.Key)
}
