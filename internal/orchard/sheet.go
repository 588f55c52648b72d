package orchard

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"

	"bushel/internal/files/document"
	"bushel/internal/files/table"
)

// maxRecords is the most lines of hand counts or weights in a file.
const maxRecords = 100_000

// readRecords reads the lines under each header of a CSV file, or of each visible sheet of an XLSX file. It skips
// titles, comments and totals. header reports whether a row is one, and if so returns the reader of the rows below it.
func readRecords[T any](r io.Reader, columns string, header func(table.Row) func(table.Row) (T, error)) ([]T, error) {
	data, err := document.ReadAll(r, MaxBytes)
	if err != nil {
		return nil, err
	}
	sheets := []iter.Seq2[table.Row, error]{table.Rows(bytes.NewReader(data))}
	if document.IsZip(data) {
		book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: MaxBytes, UnzipXMLSizeLimit: MaxBytes, RawCellValue: true})
		if err != nil {
			return nil, fmt.Errorf("not a readable XLSX workbook: %w", err)
		}
		defer book.Close()
		sheets = nil
		for _, name := range book.GetSheetList() {
			if visible, _ := book.GetSheetVisible(name); visible { // a sheet that cannot be found is not visible
				sheets = append(sheets, sheetRows(book, name))
			}
		}
	}
	var records []T
	for _, rows := range sheets {
		var read func(table.Row) (T, error)
		for row, err := range rows {
			if err != nil {
				return nil, err
			}
			if next := header(row); next != nil {
				read = next
				continue
			}
			if read == nil || isRemark(row) {
				continue
			}
			record, err := read(row)
			if err != nil {
				return nil, err
			}
			if records = append(records, record); len(records) > maxRecords {
				return nil, fmt.Errorf("more than the limit of %d lines", maxRecords)
			}
		}
	}
	if len(records) == 0 {
		return nil, errors.New("found no lines under a header with the columns " + columns)
	}
	return records, nil
}

// isRemark holds for a total, a line of units, and a note that fills one cell.
func isRemark(row table.Row) bool {
	filled := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
	if _, err := (table.Row{Cells: filled}).Number(0); len(filled) == 1 && err != nil {
		return strings.Count(filled[0], ";")+strings.Count(filled[0], "\t") < 2 // else it is a line with another separator
	}
	return !strings.ContainsFunc(strings.Join(filled, ""), unicode.IsDigit) || slices.Contains([]string{"total", "totals", "sum", "grandtotal"}, table.Key(filled[0]))
}

// measure reads a number that may be followed by its column's unit.
func measure(row table.Row, column int, unit string) (float64, error) {
	if number, ok := strings.CutSuffix(strings.ToLower(row.Text(column)), unit); ok {
		row.Cells[column] = strings.TrimSpace(number)
	}
	return row.Number(column)
}

func sheetRows(book *excelize.File, sheet string) iter.Seq2[table.Row, error] {
	return func(yield func(table.Row, error) bool) {
		rows, err := book.Rows(sheet)
		if err != nil {
			yield(table.Row{}, err)
			return
		}
		defer rows.Close()
		for line := 1; rows.Next(); line++ {
			cells, err := rows.Columns(excelize.Options{RawCellValue: true})
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			if row := (table.Row{Line: line, Cells: cells}); (err != nil || row.Width() > 0) && !yield(row, err) {
				return
			}
		}
	}
}
