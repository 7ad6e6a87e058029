package rrwd

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"
)

// MaxKeyBytes is the length of the longest key.
const MaxKeyBytes = 1024

// An Edge says how alike two vertices are. Weight 0 means no edge.
type Edge struct {
	Source string  `json:"source"`
	Target string  `json:"target"`
	Weight float64 `json:"weight"`
}

// Validate reports why the edge would be refused, as an [ErrInvalid].
func (e Edge) Validate() error {
	if err := validateKey("source", e.Source); err != nil {
		return err
	}
	if err := validateKey("target", e.Target); err != nil {
		return err
	}
	if !(e.Weight >= 0) || math.IsInf(e.Weight, 0) {
		return fmt.Errorf("%w: weight %v is not a finite number >= 0", ErrInvalid, e.Weight)
	}
	return nil
}

// A BasketItem is one line of an order, one page of a visit or one tag of a photo.
type BasketItem struct {
	Basket string    `json:"basket"`
	Item   string    `json:"item"`
	At     time.Time `json:"at,omitzero"` // zero when the data has no times
}

// Validate reports why the item would be refused, as an [ErrInvalid].
func (b BasketItem) Validate() error {
	if err := validateKey("basket", b.Basket); err != nil {
		return err
	}
	return validateKey("item", b.Item)
}

func validateKey(role, key string) error {
	if isShortASCII(key) {
		return nil
	}
	switch {
	case key == "":
		return fmt.Errorf("%w: %s is empty", ErrInvalid, role)
	case len(key) > MaxKeyBytes:
		return fmt.Errorf("%w: %s has %d bytes, and the limit is %d", ErrInvalid, role, len(key), MaxKeyBytes)
	case strings.IndexByte(key, 0) >= 0:
		return fmt.Errorf("%w: %s %q holds a NUL byte", ErrInvalid, role, key)
	case !utf8.ValidString(key):
		return fmt.Errorf("%w: %s %q is not UTF-8", ErrInvalid, role, key)
	}
	return nil
}

// isShortASCII accepts most keys in less time than the general checks take to set out.
func isShortASCII(key string) bool {
	if len(key) == 0 || len(key) > 16 {
		return false
	}
	var outside byte
	for i := range len(key) {
		outside |= key[i] | (key[i] - 1) // NUL wraps round
	}
	return outside < utf8.RuneSelf
}
