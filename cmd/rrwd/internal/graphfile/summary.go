package graphfile

import "regexp"

// A Summary says how a file was read. In every format but XML, GML and node-link JSON,
// whose rows are elements and whose lines are not counted,
//
//	Lines = Rows + Empty + Skipped + Continued
type Summary struct {
	Format    Format    `json:"format"`
	Delimiter string    `json:"delimiter,omitempty"`
	Header    bool      `json:"header"`
	Columns   []Column  `json:"columns,omitempty"`
	Unused    []string  `json:"unused,omitempty"` // columns that were not read
	Direction Direction `json:"direction,omitempty"`

	Files     int `json:"files,omitempty"` // whose counts these add up
	Lines     int `json:"lines"`
	Rows      int `json:"rows"`      // of data
	Empty     int `json:"empty"`     // blank, or delimiters alone
	Skipped   int `json:"skipped"`   // titles, headers and comments
	Continued int `json:"continued"` // lines begun inside a quoted cell

	Filtered int `json:"filtered,omitempty"` // rows that --where left out
	Bad      int `json:"bad,omitempty"`      // rows that --skip-bad left out
	Others   int `json:"others,omitempty"`   // rows among messages that have no author or no text

	Values     int `json:"values"`     // edges or items yielded, Vertices included
	Vertices   int `json:"vertices"`   // without edges, yielded as Edge{k, k, 0}
	Unweighted int `json:"unweighted"` // edges that gave no weight, and weigh 1
	NotUTF8    int `json:"not_utf8"`   // messages and labels whose text holds bytes that are not UTF-8

	Labels    int  `json:"labels,omitempty"`
	NotLabels bool `json:"not_labels,omitempty"` // the column that looked like labels does not go with the item
}

// A Column is the place where the values of one role were found.
type Column struct {
	Role   string `json:"role"`             // such as "source": also the flag that overrides it
	Name   string `json:"name,omitempty"`   // empty without a header
	Number int    `json:"number,omitempty"` // from 1; 0 for an attribute
}

// A Direction is what a file says of its edges. Most files say nothing: "".
// Edges are yielded as they are written, whatever the direction.
type Direction string

// The directions that a file can declare.
const (
	Directed   Direction = "directed"
	Undirected Direction = "undirected"
	Symmetric  Direction = "symmetric" // a matrix of which one triangle is stored
	Mixed      Direction = "mixed"     // some edges directed and some not
)

func directionOf(directed bool) Direction {
	if directed {
		return Directed
	}
	return Undirected
}

func (s *Summary) declare(d Direction) {
	if s.Direction != "" && s.Direction != d {
		d = Mixed
	}
	s.Direction = d
}

// directionWord matches "directed" in the languages that Gephi speaks, after what negates it.
var directionWord = regexp.MustCompile(`(?i)^(un|non?|não|ne|nie|не|无|無)?[ -]?(?:directed|orient[éae]\pL*|dirigid[ao]|direcionad[ao]|gerichtet|` +
	`skierowan[ay]|ориентированн\pL+|有?向)$`)

// declareNamed notes a direction given as a word, and ignores other words.
func (in *input) declareNamed(word string) {
	if word == in.lastDirection {
		return
	}
	in.lastDirection = word
	if parts := directionWord.FindStringSubmatch(word); parts != nil {
		in.declare(directionOf(parts[1] == ""))
	}
}

// notData takes back the last row, which turned out to be a heading.
func (s *Summary) notData() {
	s.Rows--
	s.Skipped++
}
