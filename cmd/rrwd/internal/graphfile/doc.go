// Package graphfile reads edges, baskets, messages and labels from files as they are
// published, and writes what rrwd exports.
//
// Reading is layered, and each layer streams:
//
//	Files     paths to unpacked files: folders, archives, sheets, Parquet
//	input     bytes to numbered lines: byte-order mark, line ends, look-ahead
//	dialect   lines to cells: delimited text or JSON
//	table     cells to roles: which column is the source, the item, the time
//	Reader    roles to validated values, and a [Summary]
//
// The formats of graphs, such as GraphML, have no columns to find, and go from
// the input straight to edges.
//
// Whatever can be read in two ways is settled by the file itself, or refused with a [Question].
// Code that raises one only proposes edits to the options. They are tried on the start of the file,
// and those that work become its answers.
package graphfile
