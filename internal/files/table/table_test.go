package table

import (
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func collect(rows iter.Seq2[Row, error]) (all []Row, err error) {
	for row, err := range rows {
		if err != nil {
			return all, err
		}
		all = append(all, row)
	}
	return all, nil
}

func readNumbers(text string) (all [][3]float64, err error) {
	for row, err := range Numeric(strings.NewReader(text), "x") {
		var values [3]float64
		if err == nil {
			err = row.Numbers(values[:])
		}
		if err != nil {
			return nil, err
		}
		all = append(all, values)
	}
	return all, nil
}

func TestNumbersAsPeopleSaveThem(t *testing.T) {
	want := [][3]float64{{1, 2.5, -3}, {4, 1234.5, 6}}
	for name, text := range map[string]string{
		"clean":             "1,2.5,-3\n4,1234.5,6\n",
		"padded":            " 1, 2.5 , -3\n4, 1234.5, 6,,",
		"typeset":           "1,2.5,−3.000\n4,1234.5,6\n",
		"semicolons":        "1;2,5;-3\n4;1.234,5;6\n",
		"tabs":              "1\t2,5\t−3\n4\t1 234,5\t6\n",
		"spaces":            "  1   2.5 -3 \n4 1.2345e3 6\n",
		"spaces and commas": "1 2,5 -3\n4 1234,5 6\n",
		"quoted":            "\"1\",\"2,5\",\"-3\"\n4,\"1,234.5\",6\n",
		"Windows":           "\ufeffsep=;\r\n1;2.5;-3\r\n;;\r\n\r\n4;1234.5;6\r\n",
		"old Mac":           "1,2.5,-3\r4,1234.5,6\r",
		"title and header":  "Row 7, north; 2026\n\nn,x,y\n1,2.5,-3\n# hover\n4,1234.5,6\n",
		"UTF-16":            "\xff\xfe" + strings.Join(strings.Split("1\t2.5\t-3\n4\t1234.5\t6", ""), "\x00") + "\x00",
	} {
		if got, err := readNumbers(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	for _, text := range []string{"", "\n\n", "n,X,y\n", "# nothing\n"} {
		if got, err := readNumbers(text); err != nil || got != nil {
			t.Errorf("%q: got %v, %v, want an empty table", text, got, err)
		}
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"1,2,3\r\n\r\n4,five,6":                 `line 3: column 2: "five" is not a number`,
		"l,2,3\n4,5,6":                          `line 1: column 1: "l" is not a number`,
		"1,2,3\n4,5":                            "line 2: column 3 is empty",
		"1,2,NaN":                               "is not a number",
		"1,\"2,345\",3":                         "thousands or decimals",
		"1,2,3\n\"4,5,6\n7,8,9":                 "line 2: ",
		"Dear grower":                           "no row of numbers",
		"PK\x03\x04\x00":                        "not a text file",
		strings.Repeat("1,", MaxRowBytes) + "1": "longer than the limit",
	} {
		if _, err := readNumbers(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "huge.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(MaxBytes + 1); err != nil {
		t.Fatal(err)
	}
	if _, err := collect(Rows(file)); err == nil || !strings.Contains(err.Error(), "1024 MiB") {
		t.Fatalf("got %v", err)
	}
}

func TestNamedColumns(t *testing.T) {
	rows, err := collect(Rows(strings.NewReader("Counts, 3 May\nBlock;From (m);Note\nNorth 2;1,5;trees 4 5 6 7, wet\n")))
	if err != nil || len(rows) != 3 {
		t.Fatal(rows, err)
	}
	header, row := rows[1], rows[2]
	from, err := row.Number(header.Column("start_m", "from_m"))
	if err != nil || from != 1.5 || row.Text(header.Column("block")) != "North 2" || header.Column("side") != -1 {
		t.Fatal(rows, from, err)
	}
}

func TestCounts(t *testing.T) {
	const refused = -1
	for cell, want := range map[string]int{
		"0": 0, "1234": 1234, "1,234": 1234, "1.234": 1234, "1 234": 1234, "1'234": 1234, "12,0": 12, "1.234.000": 1234000,
		"1.000": refused, "12.5": refused, "-3": refused, "": refused, "1e99": refused, "1,23,4": refused,
	} {
		got, err := Row{Cells: []string{cell}}.Count(0)
		if err != nil {
			got = refused
		}
		if got != want {
			t.Errorf("%q: got %d (%v), want %d", cell, got, err, want)
		}
	}
}

func FuzzRows(f *testing.F) {
	f.Add("title\r\na;b\r\n1,5;\"2\n\"\r\n")
	f.Add("0 0.5 1'234,5")
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := collect(Rows(strings.NewReader(text)))
		line := 0
		for _, row := range rows {
			if row.Line <= line || row.Width() == 0 {
				t.Fatalf("row %+v follows line %d", row, line)
			}
			line = row.Line
			if count, err := row.Count(0); err == nil && count < 0 {
				t.Fatalf("%q counts %d", row.Text(0), count)
			}
		}
	})
}
