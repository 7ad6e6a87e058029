package graphfile

import (
	"errors"
	"math"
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

// shortDecimal reads the commonest weights several times faster than strconv,
// and as exactly: it rounds once, in dividing two exact integers.
func shortDecimal(cell string, allowPoint bool) (float64, bool) {
	const exactDigits = 15
	if cell == "" || cell == "." || len(cell) > exactDigits {
		return 0, false
	}
	var digits int64
	scale := 1.0
	for i := range len(cell) {
		switch c := cell[i]; {
		case '0' <= c && c <= '9':
			digits = digits*10 + int64(c-'0')
		case c == '.' && allowPoint:
			scale, allowPoint = math.Pow10(len(cell)-1-i), false
		default:
			return 0, false
		}
	}
	return float64(digits) / scale, true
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
