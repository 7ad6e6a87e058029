// Package rrw is restricted random walk clustering (Ovelgönne and Geyer-Schulz, WeKnowIt report
// D3.2, section 2.4), as pure computation.
//
// A walk keeps stepping along edges that are strictly heavier than the last one, so the vertices
// late in a walk are closely related. The cluster of a vertex is the vertices that are late in the
// same walks as it is.
//
// Each step is decided by hashing and depends only on the set of eligible neighbours. A walk is
// therefore a function of the graph, and to repair it is to compute it again from the first step
// that now comes out differently.
//
//   - hash.go: the hashes, which are part of the stored format
//   - ring.go: the edges of a vertex, and how changes alter them
//   - neighbourhood.go: the index that keeps a step cheap at any degree
//   - step.go: the step rule
//   - walk.go: paths and levels
//   - cluster.go: walk context clusters
//   - repair.go: which steps a change alters
//   - components.go: component clusters, over the vertices that vertexindex.go numbers
//   - newcomers.go: where a new vertex goes among the communities
package rrw
