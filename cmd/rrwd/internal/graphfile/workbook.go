package graphfile

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// workbook yields the sheets that --sheet matches, or else those that show any cells: if several, as candidates.
func (f *Files) workbook(name string, parts []*zip.File) error {
	f.sheets = true
	book, err := openWorkbook(parts)
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return fmt.Errorf("it cannot be read as an Excel workbook: %w", err)
	}
	if err := showPlainValues(book); err != nil {
		return err
	}
	sheets, err := chooseSheets(book, f.sheet)
	if err != nil {
		return err
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return err
	}
	undecided := len(sheets) > 1 && f.sheet == ""
	for _, title := range sheets {
		fileName := name
		if len(sheets) > 1 {
			fileName += "/" + title
		}
		s := sheet{book: book, title: title, from1904: *cmp.Or(properties.Date1904, new(false))}
		table := precut{rows: rowSource{format: Excel, next: s.next}}
		if undecided {
			table.candidate = title
		}
		err := f.emit(fileName, table)
		if s.close(); err != nil {
			return err
		}
	}
	if undecided {
		return fmt.Errorf("the workbook has the sheets %q; choose one with --sheet NAME, or all with --sheet '*'", sheets)
	}
	return nil
}

// bulkyParts hold no cells, and the library would keep them in memory.
var bulkyParts = regexp.MustCompile(`^xl/(?:media|pivotCache|embeddings|externalLinks|model|drawings|calcChain)\b`)

func openWorkbook(parts []*zip.File) (*excelize.File, error) {
	slim, err := os.CreateTemp("", "rrwd-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(slim.Name())
	defer slim.Close()
	archive := zip.NewWriter(slim)
	for _, part := range parts {
		if bulkyParts.MatchString(part.Name) || part.Mode().IsDir() {
			continue
		}
		if err := archive.Copy(part); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	// The parts' sizes have been checked. Larger sheets than the second limit wait in scratch files.
	return excelize.OpenFile(slim.Name(), excelize.Options{UnzipSizeLimit: math.MaxInt64, UnzipXMLSizeLimit: 8 << 20})
}

// chooseSheets takes choice as a pattern, which is safe since no sheet's name may hold *, ? or [.
func chooseSheets(book *excelize.File, choice string) ([]string, error) {
	sheets := slices.DeleteFunc(book.GetSheetList(), func(title string) bool {
		if strings.EqualFold(title, choice) {
			return false
		}
		matches, _ := path.Match(strings.ToLower(cmp.Or(choice, "*")), strings.ToLower(title))
		visible, _ := book.GetSheetVisible(title)
		return !matches || !visible || isEmptySheet(book, title)
	})
	switch {
	case len(sheets) == 0 && choice != "":
		return nil, fmt.Errorf("--sheet %q is none of %q", choice, book.GetSheetList())
	case len(sheets) == 0:
		return nil, fmt.Errorf("the workbook shows no cells; its sheets are %q", book.GetSheetList())
	}
	return sheets, nil
}

func isEmptySheet(book *excelize.File, title string) bool {
	s := sheet{book: book, title: title}
	defer s.close()
	for {
		if cells, err := s.next(); err != nil || len(cells) > 0 {
			return isEnd(err)
		}
	}
}

var paddedNumber = regexp.MustCompile(`^00+$`)

// timeMark, a character of no script, stands before a number of days. The library would take several
// times as long as the whole reading to spell the dates itself.
const timeMark = "\ue000"

// showPlainValues changes the number formats, in memory, so that a time shows after [timeMark] and a
// number in full. Only codes such as 00123 keep theirs.
func showPlainValues(book *excelize.File) error {
	if book.Styles.CellXfs == nil {
		return nil
	}
	added, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`"` + timeMark + `"0.00000000;-0.00000000`)})
	if err != nil {
		return err
	}
	codes := map[int]string{}
	for _, format := range book.Styles.NumFmts.NumFmt {
		codes[format.NumFmtID] = format.FormatCode
	}
	styles := book.Styles.CellXfs.Xf
	asTime, unformatted := styles[added].NumFmtID, new(-1)
	for i, style := range styles {
		id := *cmp.Or(style.NumFmtID, unformatted)
		switch code, custom := codes[id]; {
		case custom && showsTime(code), !custom && isBuiltInTime(id):
			styles[i].NumFmtID = asTime
		case !paddedNumber.MatchString(code):
			styles[i].NumFmtID = unformatted
		}
	}
	return nil
}

// isBuiltInTime knows the formats of dates and clock times that a workbook need not spell, East Asian and Thai ones included.
func isBuiltInTime(id int) bool {
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58 || 71 <= id && id <= 81
}

func showsTime(code string) bool {
	parser := nfp.NumberFormatParser()
	return slices.ContainsFunc(parser.Parse(code), func(section nfp.Section) bool {
		return slices.ContainsFunc(section.Items, func(token nfp.Token) bool { return token.TType == nfp.TokenTypeDateTimes })
	})
}

// A sheet streams its rows.
type sheet struct {
	book     *excelize.File
	title    string
	from1904 bool // its days count from 1904, not 1900
	shown    *excelize.Rows
	width    int
	// The library shows 15 digits of a number. Where that is too few, stored catches up to read them all.
	stored *excelize.Rows
	behind int
}

var shortened = regexp.MustCompile(`^-?\d(\.\d+)?E\+\d\d$`)

func (s *sheet) next() (cells []string, err error) {
	if s.shown == nil {
		if s.shown, err = s.book.Rows(s.title); err != nil {
			return nil, err
		}
	}
	if !s.shown.Next() {
		return nil, cmp.Or(s.shown.Error(), io.EOF)
	}
	s.behind++
	if cells, err = s.shown.Columns(); err != nil || len(cells) == 0 {
		return nil, err
	}
	var stored []string
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, " ") // as in the CSV that it would be saved as
		if days, marked := strings.CutPrefix(cell, timeMark); marked {
			cells[i] = s.timeCell(days)
		} else if shortened.MatchString(cell) {
			if stored == nil {
				if stored, err = s.storedRow(); err != nil {
					return nil, err
				}
			}
			cells[i] = cellAt(stored, i)
			if x, _ := strconv.ParseFloat(cells[i], 64); cells[i] != cell && math.Abs(x) < maxExactInteger {
				cells[i] = floatCell(x, 64)
			}
		}
	}
	s.width = max(s.width, len(cells)) // a row ends at its last filled cell
	return append(cells, make([]string, s.width-len(cells))...), nil
}

func (s *sheet) timeCell(text string) string {
	days, notNumber := strconv.ParseFloat(text, 64)
	at, err := excelize.ExcelDateToTime(days, s.from1904)
	switch {
	case notNumber != nil || err != nil:
		return text
	case days < 1:
		return at.Round(time.Second).Format(time.TimeOnly)
	}
	return at.Format(time.RFC3339)
}

func (s *sheet) storedRow() (cells []string, err error) {
	if s.stored == nil {
		if s.stored, err = s.book.Rows(s.title); err != nil {
			return nil, err
		}
	}
	for ; s.behind > 0 && err == nil && s.stored.Next(); s.behind-- {
		cells, err = s.stored.Columns(excelize.Options{RawCellValue: true})
	}
	return cells, err
}

func (s *sheet) close() {
	for _, rows := range []*excelize.Rows{s.shown, s.stored} {
		if rows != nil {
			_ = rows.Close()
		}
	}
}
