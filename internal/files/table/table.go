// Package table reads delimited text as people save it: with commas, semicolons, tabs or spaces, decimal points or
// commas, a byte-order mark, any line ends and empty rows. Its errors name the line; callers add the file.
// It also lines up the tables that commands print.
package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// Rows yields the rows that are not empty, titles and headers among them, and stops after an error.
// Input beyond MaxBytes, or a row beyond MaxRowBytes, is an error.
func Rows(r io.Reader) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		text := newText(r)
		buffered := bufio.NewReaderSize(text, sampleBytes)
		sample, _ := buffered.Peek(sampleBytes) // text repeats its error to the next reader
		records := newRecords(buffered, separatorOf(sample))
		for {
			row, err := nextRow(records)
			if errors.Is(err, io.EOF) || !yield(row, err) || err != nil {
				return
			}
			text.rowBytes = 0
		}
	}
}

// Numeric is Rows for a table of numbers: it skips comments, and any title or header above the first row of numbers.
// Text without numbers is an error, unless it ends in a header with one of the given columns.
func Numeric(r io.Reader, columns ...string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var last Row
		started := false
		for row, err := range Rows(r) {
			if strings.HasPrefix(row.Text(0), "#") {
				continue
			}
			if err == nil && !started && !row.mostlyNumbers() {
				last = row
				continue
			}
			started = true
			if !yield(row, err) {
				return
			}
		}
		if !started && last.Line > 0 && last.Column(columns...) < 0 {
			yield(Row{}, last.Errorf("found %.40q, and no row of numbers", strings.Join(last.Cells, " ")))
		}
	}
}

func newRecords(r io.Reader, separator rune) *csv.Reader {
	records := csv.NewReader(r)
	records.Comma, records.FieldsPerRecord = separator, -1
	records.TrimLeadingSpace = separator != '\t' // which would swallow empty cells
	return records
}

func nextRow(records *csv.Reader) (Row, error) {
	for {
		cells, err := records.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return Row{}, fmt.Errorf("line %d: %w", syntax.StartLine, syntax.Err)
		} else if err != nil {
			return Row{}, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			line, _ := records.FieldPos(0)
			return Row{Line: line, Cells: cells, commaSeparated: records.Comma == ','}, nil
		}
	}
}
