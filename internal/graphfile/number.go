package graphfile

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Thousands may be set apart by the other mark, a space or an apostrophe.
var (
	groupedWithPoint = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(?:[,'’ \x{a0}\x{202f}]\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d*)?$`)
	groupedWithComma = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:[.'’ \x{a0}\x{202f}]\d{3})+(?:,\d*)?$`)
)

// plainNumber reads a number as programs write it. Inf and NaN count as
// numbers here, so that they are refused as weights and not taken for names.
func plainNumber(cell string) (float64, bool) {
	value, err := strconv.ParseFloat(cell, 64)
	// ParseFloat also takes Go's own spellings, such as 1_000.
	return value, (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(cell, "_")
}

func withDecimalPoint(cell string) (float64, bool) {
	if value, ok := plainNumber(cell); ok || !groupedWithPoint.MatchString(cell) {
		return value, ok
	}
	return plainNumber(ungroup(cell, '.'))
}

func withDecimalComma(cell string) (float64, bool) {
	if !strings.Contains(cell, ".") {
		if value, ok := plainNumber(strings.Replace(cell, ",", ".", 1)); ok {
			return value, true
		}
	}
	if !groupedWithComma.MatchString(cell) {
		return 0, false
	}
	return plainNumber(ungroup(cell, ','))
}

func ungroup(cell string, decimalMark rune) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == decimalMark:
			return '.'
		case r == '-' || '0' <= r && r <= '9':
			return r
		}
		return -1
	}, cell)
}

// smallInteger reads the commonest weight, a count, several times faster than strconv.
func smallInteger(cell string) (float64, bool) {
	const exactDigits = 15
	n := int64(0)
	for i := range len(cell) {
		digit := cell[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return float64(n), cell != "" && len(cell) <= exactDigits
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func isPlainNumber(cell string) bool {
	_, ok := plainNumber(cell)
	return ok
}

func isNumber(cell string) bool {
	_, withPoint := withDecimalPoint(cell)
	_, withComma := withDecimalComma(cell)
	return withPoint || withComma
}
