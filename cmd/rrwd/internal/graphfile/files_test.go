package graphfile_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func readFiles[T graphfile.Value](t *testing.T, open opener[T], opts options, paths ...string) ([]T, graphfile.Summary, error) {
	files, err := graphfile.OpenFiles(t.Context(), paths, opts)
	require.NoError(t, err)
	defer files.Close()
	return readAll(func(io.Reader, options) (*graphfile.Reader[T], error) { return graphfile.Join(files, opts, open) }, nil, opts)
}

// listed spells edges as "a-b:1 b-c:2".
func listed(edges []rrwd.Edge) string {
	var words []string
	for _, e := range edges {
		words = append(words, fmt.Sprintf("%s-%s:%v", e.Source, e.Target, e.Weight))
	}
	return strings.Join(words, " ")
}

// tree takes names and contents in turn.
func tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

func folder(t *testing.T, pairs ...string) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, tree(pairs...)))
	return dir
}

func saved(t *testing.T, name, content string) string {
	return filepath.Join(folder(t, name, content), name)
}

func fixture(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(data)
}

func zipped(t *testing.T, pairs ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	require.NoError(t, w.AddFS(tree(pairs...)))
	require.NoError(t, w.Close())
	return out.String()
}

func tarGzipped(t *testing.T, pairs ...string) string {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	require.NoError(t, w.AddFS(tree(pairs...)))
	require.NoError(t, w.Close())
	require.NoError(t, compressed.Close())
	return out.String()
}

func TestCompressedFiles(t *testing.T) {
	for _, name := range []string{"edges.csv.bz2", "edges.csv.xz", "edges.csv.zst"} {
		whole := fixture(t, name)
		edges, _, err := readFiles(t, graphfile.Edges, options{}, saved(t, "unnamed", whole))
		require.NoError(t, err, name)
		assert.Equal(t, "a-b:1 b-c:1", listed(edges), name)
		_, _, err = readFiles(t, graphfile.Edges, options{}, saved(t, "cut", whole[:len(whole)-3]))
		assert.Error(t, err, name)
	}
}

func TestFoldersAndArchivesAreOneImport(t *testing.T) {
	parts := []string{
		"a/1.csv", "weight;Target;Source\n0,5;y;x\n", "a/2.csv.zst", fixture(t, "edges.csv.zst"), "a/3.csv", "", "b.zip", zipped(t, "4.csv", "source,target\np,q"),
		"README.md", "some edges", "_SUCCESS", "{}", "a/.1.csv.crc", "\x00", "__MACOSX/a/1.csv", "\x00",
	}
	for _, path := range []string{folder(t, parts...), saved(t, "all.zip", zipped(t, parts...)), saved(t, "all.tgz", tarGzipped(t, parts...))} {
		edges, summary, err := readFiles(t, graphfile.Edges, options{}, path)
		require.NoError(t, err, path)
		assert.Equal(t, "x-y:0.5 a-b:1 b-c:1 p-q:1", listed(edges), path)
		assert.Equal(t, []int{4, 4}, []int{summary.Files, summary.Rows}, path)
		requireAddsUp(t, summary, len(edges))

		edges, _, err = readFiles(t, graphfile.Edges, options{Only: "*.zst"}, path)
		require.NoError(t, err, path)
		assert.Equal(t, "a-b:1 b-c:1", listed(edges), path)
	}
}

func TestRefusalsOfSeveralFiles(t *testing.T) {
	const edges = "source,target\na,b\n"
	nested := edges
	for range 5 {
		nested = zipped(t, "in.zip", nested)
	}
	for want, pairs := range map[string][]string{
		`the source is "source" in one and "from" in the other`: {"1.csv", edges, "2.csv", "from,to\na,b\n"},
		`the source is "source" in one and column 1`:            {"1.csv", edges, "2.csv", "a,b\n"},
		"one is csv and the other gml":                          {"1.csv", edges, "2.gml", "graph [ node [ id 1 ] ]"},
		`2.csv": line 3`:                                        {"1.csv", edges, "2.csv", edges + ",c\n"},
		"no file of data":                                       {"README", "none"},
		"packed more often":                                     {"1.zip", nested},
		"only .xlsx workbooks":                                  {"1.ods", zipped(t, "META-INF/manifest.xml", "")},
		"workbook of the old kind":                              {"1.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00"},
	} {
		_, _, err := readFiles(t, graphfile.Edges, options{}, folder(t, pairs...))
		assert.ErrorContains(t, err, want)
	}
	_, summary, err := readFiles(t, graphfile.Edges, options{}, saved(t, "1.csv", edges), saved(t, "2.csv", "source,target,type\na,b,directed\n"))
	require.NoError(t, err)
	assert.Equal(t, graphfile.Mixed, summary.Direction)
}

func onlyAnswer(t *testing.T, err error) options {
	var q *graphfile.Question
	require.ErrorAs(t, err, &q)
	require.Len(t, q.Answers, 1)
	return q.Answers[0].Options
}

func TestAStrayFileIsAskedAbout(t *testing.T) {
	for want, pairs := range map[string][]string{
		"*.gml": {"a.gml", "graph [ edge [ source 1 target 2 ] ]", "a.txt", "The file has the games of a season\nas compiled by\n"},
		"1.csv": {"1.csv", "source,target\na,b\n", "2.csv", "from,to\nc,d\n"},
	} {
		archive := saved(t, "all.zip", zipped(t, pairs...))
		_, _, err := readFiles(t, graphfile.Edges, options{}, archive)
		require.Equal(t, options{Only: want}, onlyAnswer(t, err))
		edges, _, err := readFiles(t, graphfile.Edges, options{Only: want}, archive)
		require.NoError(t, err)
		assert.Len(t, edges, 1)
	}
}

func TestUnpackingHasALimit(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	megabyte := string(encoder.EncodeAll([]byte("# "+strings.Repeat("x", 1e6)+"\n"), nil))
	var declared bytes.Buffer
	archive := zip.NewWriter(&declared)
	_, err = archive.CreateRaw(&zip.FileHeader{Name: "edges.csv", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	for _, content := range []string{strings.Repeat(megabyte, 200), declared.String()} {
		_, _, err = readFiles(t, graphfile.Edges, options{Format: graphfile.SIF}, saved(t, "edges", content))
		assert.ErrorContains(t, err, "unpacks to more than the limit")
	}
}

var noon = time.Date(2024, 2, 1, 12, 30, 15, 0, time.UTC)

func TestWorkbooks(t *testing.T) {
	items, summary, err := readFiles(t, graphfile.Baskets, options{Sheet: "orders"}, "testdata/orders.xlsx")
	require.NoError(t, err)
	assert.Equal(t, []rrwd.BasketItem{
		{Basket: "5123456789012", Item: "tea", At: noon},
		{Basket: "4111111111111111", Item: "00123", At: noon.Truncate(24 * time.Hour)},
		{Basket: "4111111111111112", Item: "0071", At: noon},
	}, items)
	assert.Equal(t, 1, summary.Empty)

	_, _, err = readFiles(t, graphfile.Baskets, options{}, "testdata/orders.xlsx")
	assert.ErrorContains(t, err, `the sheets ["Notes" "Orders"]`)
	assert.Equal(t, options{Sheet: "Orders"}, onlyAnswer(t, err))
	_, _, err = readFiles(t, graphfile.Baskets, options{Sheet: "Sales"}, "testdata/orders.xlsx")
	assert.ErrorContains(t, err, `--sheet "Sales" is none of`)

	items, _, err = readFiles(t, graphfile.Baskets, options{}, saved(t, "mac.zip", zipped(t, "mac.xlsx", fixture(t, "mac.xlsx"))))
	require.NoError(t, err)
	assert.Equal(t, []rrwd.BasketItem{{Basket: "1", Item: "tea", At: noon}}, items)
	edges, _, err := readFiles(t, graphfile.Edges, options{}, "testdata/mac.xlsx")
	require.NoError(t, err)
	assert.Equal(t, "a-b:0.125", listed(edges))
}

func TestParquet(t *testing.T) {
	items, summary, err := readFiles(t, graphfile.Baskets, options{}, "testdata/orders.parquet", "testdata/spark.parquet")
	require.NoError(t, err)
	assert.Equal(t, []rrwd.BasketItem{{Basket: "17850", Item: "tea", At: noon}, {Basket: "1000000000000000", Item: "cake", At: noon}, {Basket: "1", Item: "tea", At: noon}}, items)
	assert.Empty(t, summary.Unused)

	edges, _, err := readFiles(t, graphfile.Edges, options{Source: "shop", Target: "product", Weight: "price"}, folder(t, "shop=Mill%20Lane/0.parquet", fixture(t, "spark.parquet")))
	require.NoError(t, err)
	assert.Equal(t, "Mill Lane-tea:1.25", listed(edges))

	for column, want := range map[string]string{
		"small": "1.250", "negative": "-1.250", "unsigned": "18446744073709551615", "unsigned32": "4294967295", "signed": "-5", "single": "0.1", "flag": "true",
		"day": "2024-02-01", "clock": "12:30:15", "millis": "2024-02-01T12:30:15Z", "uuid": "00000000-0000-0000-0000-000000000001", "bytes": "ff00",
		"user.place.city": "Oslo", "tags": `["x","y\""]`, "lines.sku": `["1","3"]`, "single_field.sku": `["1"]`, "extra.value": `["v"]`,
	} {
		messages, _, err := readFiles(t, graphfile.Messages, options{Author: "source", Text: column, Time: "none"}, "testdata/types.parquet")
		require.NoError(t, err, column)
		assert.Equal(t, []rrwd.Message{{Author: "a", Text: want}}, messages, column)
	}
}

func TestExportedParquetImportsAgain(t *testing.T) {
	want := []rrwd.Edge{{Source: "a", Target: "=b\t\"c\"\n", Weight: 1.0 / 3}, {Source: " d ", Target: "'@e", Weight: 1e300}, {Source: "# f", Target: "# f"}}
	var out bytes.Buffer
	require.NoError(t, graphfile.WriteEdges(&out, graphfile.Parquet, func(yield func(rrwd.Edge, error) bool) {
		for _, e := range want {
			yield(e, nil)
		}
	}, true, map[string]string{"a": "Apple"}))
	edges, summary, err := readFiles(t, graphfile.Edges, options{}, saved(t, "edges", out.String()))
	require.NoError(t, err)
	assert.Equal(t, want, edges)
	assert.Equal(t, graphfile.Directed, summary.Direction)
}

func TestFileThatUnpacksTooFarGivesNoRow(t *testing.T) {
	var packed bytes.Buffer
	writer, err := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest))
	require.NoError(t, err)
	rows := bytes.Repeat([]byte("a,b\n"), 1<<18)
	for range 200 {
		_, err := writer.Write(rows)
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	path := filepath.Join(t.TempDir(), "edges.csv.zst")
	require.NoError(t, os.WriteFile(path, packed.Bytes(), 0o600))
	files, err := graphfile.OpenFiles(t.Context(), []string{path}, options{})
	require.NoError(t, err)
	defer files.Close()
	_, err = graphfile.Join(files, options{}, graphfile.Edges)
	require.ErrorContains(t, err, "unpacks to more than the limit")
}
