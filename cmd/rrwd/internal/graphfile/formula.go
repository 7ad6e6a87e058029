package graphfile

import "strings"

// A spreadsheet evaluates a cell that starts with = + - or @, quoted or not,
// and shows it as text after an apostrophe. A key that has apostrophes there
// already gains one more, so that taking one away is always right.

// GuardFormula makes a cell one that a spreadsheet shows as text.
func GuardFormula(key string) string {
	if startsFormula(key) {
		return "'" + key
	}
	return key
}

func unguardFormula(cell string) string {
	if key, guarded := strings.CutPrefix(cell, "'"); guarded && startsFormula(key) {
		return key
	}
	return cell
}

func startsFormula(key string) bool {
	if digits, negative := strings.CutPrefix(key, "-"); negative && isDigits(digits) {
		return false // other tools should still see a numeric id
	}
	key = strings.TrimLeft(key, "' \t\r\n")
	return key != "" && strings.IndexByte("=+-@", key[0]) >= 0
}
