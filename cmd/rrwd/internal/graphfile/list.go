package graphfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// listMark stands before each value of a JSON array in a cell. No key can hold it.
const listMark = "\x00"

func isList(cell string) bool { return cell != "" && cell[0] == listMark[0] }

// joinList returns the text that a list holds in pieces.
func joinList(cell string) string {
	if isList(cell) {
		return strings.ReplaceAll(cell, listMark, "")
	}
	return cell
}

// separators are what people put between the items of one cell.
var separators = []string{"|", ";", ",", "\n"}

func isBracketed(cell string) bool {
	return strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]") || strings.HasPrefix(cell, "{") && strings.HasSuffix(cell, "}")
}

// listElement matches one element of a list as JSON, Python or PostgreSQL prints it.
var listElement = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,\s][^,]*`)

// splitList appends the keys in a cell. Without a separator, a cell that is no JSON array is one key.
func splitList(keys []string, cell, separator string) []string {
	switch {
	case isList(cell):
		keys = append(keys, strings.Split(cell, listMark)...)
	case separator == "":
		return append(keys, cell)
	case separator == "," && isBracketed(cell):
		for _, element := range listElement.FindAllString(cell[1:len(cell)-1], -1) {
			keys = append(keys, unquoteElement(strings.TrimSpace(element)))
		}
	default:
		for key := range strings.SplitSeq(cell, spelled(separator)) {
			keys = append(keys, strings.TrimSpace(key))
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}

var unescapeElement = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)

func unquoteElement(element string) (key string) {
	last := len(element) - 1
	if last < 1 || element[0] != element[last] || element[0] != '"' && element[0] != '\'' {
		return element
	}
	if json.Unmarshal([]byte(element), &key) != nil {
		return unescapeElement.Replace(element[1:last])
	}
	return key
}

// spelled turns the word for a separator into the separator.
func spelled(separator string) string {
	switch separator {
	case "tab", `\t`:
		return "\t"
	case "space":
		return spaces
	case "newline":
		return "\n"
	}
	return separator
}

// splits proposes the separators that the cells hold.
func splits(cells []string) (edits []edit) {
	for _, separator := range separators {
		if slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, separator) }) {
			edits = append(edits, withSplit(strings.Replace(separator, "\n", "newline", 1)))
		}
	}
	return edits
}

func withSplit(separator string) edit { return func(a *Answer) { a.Options.Split = separator } }
