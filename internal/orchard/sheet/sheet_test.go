package sheet

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"bushel/internal/orchard"
	"bushel/schemas"
)

const handCounts = "block,row,from_m,to_m,fruit\nNorth,1,1.5,6,454\nNorth,2,5,10,1463\n"

func workbook(t *testing.T) string {
	book := excelize.NewFile()
	if _, err := book.NewSheet("Counts"); err != nil {
		t.Fatal(err)
	}
	for cell, row := range map[string][]any{
		"B1": {"Hand counts, 2026"}, "B3": {"Block", "Row", "From (m)", "To (m)", "Fruit"},
		"B4": {"North", 1, 1.5, 6, 454}, "B6": {"North ", "2", 5, 10, 1463}, "B7": {"Total", nil, nil, nil, 1917},
	} {
		if err := book.SetSheetRow("Counts", cell, &row); err != nil {
			t.Fatal(err)
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func mustRead(t *testing.T, kind orchard.Kind, text string) Sheet {
	t.Helper()
	read, err := Read(kind, strings.NewReader(text))
	if err != nil {
		t.Fatalf("%.80q: %v", text, err)
	}
	return read
}

func TestHandCountsAsPeopleSaveThem(t *testing.T) {
	north := orchard.Record{Block: "North"}
	want := []orchard.Measurement{&orchard.Panel{Record: north, Row: "1", FromM: 1.5, ToM: 6, Fruit: 454}, &orchard.Panel{Record: north, Row: "2", FromM: 5, ToM: 10, Fruit: 1463}}
	for _, text := range []string{
		handCounts, workbook(t), strings.NewReplacer("fruit\n", "fruit\n,,m,m,-\n", "1.5", "1.5 m").Replace(handCounts),
		"\ufeffCounts of 10 September\r\n\r\nFRUIT;Block;ROW;From m;To m;Who\r\n454;North;1;1,5;6;Ann\r\n;;;;;\r\n1.463;North;2;10;5;Bo\r\nEnd of list\r\n",
	} {
		if got := mustRead(t, orchard.KindPanels, text).Records; !reflect.DeepEqual(got, want) {
			t.Errorf("%.80q: got %v", text, got)
		}
	}
}

func TestStretchesInFeetAndByTree(t *testing.T) {
	feet, trees := orchard.Panel{Row: "1", FromM: 3.048, ToM: 7.62, Fruit: 9}, orchard.Panel{Row: "1", FromTree: 11, ToTree: 15, Fruit: 9}
	for text, want := range map[string]orchard.Panel{
		"row,From (ft),To (ft),fruit\n1,10,25,9":                   feet,
		"row,from,to,fruit\n1,10 ft,24' 12 in,9":                   feet,
		"row,from,to,fruit\n,feet,feet,\n1,10,25,9":                feet,
		"row,from_tree,to_tree,fruit\n1,15,11,9":                   trees,
		"Row #,Trees,# of apples\n1,11-15,9":                       trees,
		"row,First tree,Number of trees,fruit\n1,11,5,9":           trees,
		"row,from_m,to_m,tree,fruit\n1,,,11 to 15,9":               trees,
		"row,from_m,to_m,from_tree,to_tree,fruit\n1,10,15,11,15,9": {Row: "1", FromM: 10, ToM: 15, FromTree: 11, ToTree: 15, Fruit: 9},
		"row,Tree no.,fruit\n1,7,9":                                {Row: "1", FromTree: 7, ToTree: 7, Fruit: 9},
		"row,from_m,to_m,trees,fruit\n1,3.048,7.62,5,9\n":          feet,
	} {
		if got := mustRead(t, orchard.KindPanels, text).Records[0].(*orchard.Panel); *got != want {
			t.Errorf("%q: got %#v", text, *got)
		}
	}
}

func TestWhatSheetsAreUnderstoodToHold(t *testing.T) {
	for kind, sheets := range map[orchard.Kind]map[string]string{
		orchard.KindWeights: {
			"block,number of apples,mass_g\nNorth,10,1800":                     "1: 10 fruit, mean 180 g",
			"block,fruit,mass_kg\nNorth,100,17.5\nNorth,100,18.5":              "2: 200 fruit, mean 180 g",
			"fruit,mass_g\n100,\"18,000\"\n10,1.800":                           "2: 110 fruit, mean 180 g",
			"mass_g\n175\n185 g\nMean 180":                                     "1: 2 fruit, mean 180 g",
			"Count;Weight (lb)\n100;38,581":                                    "1: 100 fruit, mean 175 g",
			"No. of fruit,Mean weight [g]\n10,180":                             "1: 10 fruit, mean 180 g",
			"n,g/fruit\n10,180":                                                "1: 10 fruit, mean 180 g",
			"n,Weight per apple (oz)\n10,6.35":                                 "1: 10 fruit, mean 180 g",
			"apples,Fruit weight (g)\n10,180\n10,1800":                         "2: 20 fruit, mean 180 g",
			"fruit,Average weight (g),Total weight in kg\n10,180,1.8":          "1: 10 fruit, mean 180 g",
			"fruit,weight\n10,3 lb 15.5 oz":                                    "1: 10 fruit, mean 180 g",
			"block,fruit,weight\n,,kg\nNorth,10,1.8\nAverage,10,1.8\n# 2 bags": "1: 10 fruit, mean 180 g",
		},
		orchard.KindSizes: {
			"block,date,diameter_mm\nN,2026-08-01,60\nS,2026-08-01,64\nn,1 Aug 2026,62\nN,2026-08-08,66": "3: 4 fruit, mean 63.0 mm",
			"Diameter (in),Weight (oz)\n2 3/4,5.5\n3,7":                                                  "1: 2 fruit, mean 73.0 mm, mean 177 g",
			"Ø cm;mass_g\n7,5;180\n6,5;":                                                                 "2: 2 fruit, mean 70.0 mm, mean 180 g",
			"Fruit size\n70\n2.5 in":                                                                     "1: 2 fruit, mean 66.8 mm",
		},
		orchard.KindPicked: {
			"block,Bins picked\nN,12\nN,0\nN,12.5":     "2: 24.5 bins",
			"Harvest,lb\nfirst,\"42,000\"":             "1: 19.05 t",
			"block,bushels\nN,1000":                    "1: 19.05 t",
			"block,bins,Net weight (kg)\nN,2,\nN,,750": "2: 2 bins, 0.75 t",
		},
	} {
		for text, want := range sheets {
			records := mustRead(t, kind, text).Records
			if got := fmt.Sprint(len(records), ": ", orchard.Figures(schemas.Metric, records...)); got != want {
				t.Errorf("%q: got %s, want %s", text, got, want)
			}
		}
	}
}

func TestRefusalsNameTheLineAndTheFix(t *testing.T) {
	for kind, sheets := range map[orchard.Kind]map[string]string{
		orchard.KindPanels: {
			handCounts + "North,1,1,6,many":                           `line 4: column 5: "many" is not a whole number`,
			handCounts + "North,1,1,,6":                               "line 4: column 4 is empty",
			handCounts + "North,1,1,5,6,454":                          "line 4: more numbers than the header has columns",
			handCounts + "North,1,1 kg,6,454":                         `line 4: column 3: "1 kg" is not a number with a unit such as m`,
			"block,row,fruit\nNorth,1,4\n":                            "from_m, to_m",
			"row,trees,fruit\n1,5,4\n":                                "does not say which trees",
			"row,tree,fruit\n1,0,4\n":                                 "numbered from 1",
			"row,tree,fruit,date\n1,1,4,2026-07-01\n1,2,4,07/08/2026": `line 3: the date "07/08/2026" could be 7 August or 8 July; write it as 2026-08-07 or 2026-07-08`,
		},
		orchard.KindWeights: {
			"fruit,mass_kg\n100,17500":             "check the unit",
			"block,how many,mass_g\nNorth,10,1800": "line 2: 1800 g cannot be an apple",
			"fruit,mass_g\n1,180\n2,175\n3,190":    "seems to number the fruit",
			"fruit,weight\n10,64":                  "has no unit; add it to the heading",
			"fruit,mean weight (g)\n0,180":         "no fruit",
		},
		orchard.KindSizes: {
			"diameter_mm\n2.9":           "2.9 mm cannot be an apple",
			"diameter\n7.5":              "has no unit",
			"diameter_mm,mass_g\n75,6.3": "cannot weigh 6.3 g",
		},
		orchard.KindPicked: {"block;kg\nN;4.344": "thousands or decimals", "bins\n-3": "below zero", "block,tons\nN,3": "bins, tonnes, kg"},
	} {
		for text, want := range sheets {
			if _, err := Read(kind, strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %s", text, err, want)
			}
		}
	}
}

func TestUnusedColumnsAreNamedAndOwnNumbersAreNoIDs(t *testing.T) {
	read := mustRead(t, orchard.KindWeights, "ID,Who,fruit,mass_kg,Tare (kg)\n1,Ann,10,1.8,0.2\nweight-4,Bo,10,1.7,0.2")
	if !reflect.DeepEqual(read.Unused, []string{"Who", "Tare (kg)", "ID"}) || read.Records[0].Head().ID != "" || read.Records[1].Head().ID != "weight-4" {
		t.Errorf("got %q, %v", read.Unused, read.Records)
	}
}

func TestDatesInWorkbooks(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		err1 := book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904})
		err2 := book.SetSheetRow("Sheet1", "A1", &[]any{"Date", "Bins"})
		err3 := book.SetSheetRow("Sheet1", "A2", &[]any{time.Date(2026, 9, 10, 15, 0, 0, 0, time.UTC), 4})
		data, err := book.WriteToBuffer()
		if err := errors.Join(err1, err2, err3, err); err != nil {
			t.Fatal(err)
		}
		if got := mustRead(t, orchard.KindPicked, data.String()).Records[0].Head().Date; got != "2026-09-10" {
			t.Errorf("counting from 1904 %v: got %s", from1904, got)
		}
	}
}

func FuzzSheets(f *testing.F) {
	f.Add(handCounts)
	f.Add("block;fruit;mass_kg;date\nNorth;100;17,5;13/7/26")
	f.Add("row,tree,fruit,diameter,bins\n1,3-4,5,2 3/4 in,7")
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range orchard.Kinds() {
			read, _ := Read(kind, strings.NewReader(text))
			for _, m := range read.Records {
				ok := m.Head().Date == "" || m.Head().Date.Time().Year()/100 == 20
				switch m := m.(type) {
				case *orchard.Panel:
					ok = ok && m.FromM <= m.ToM && m.FromTree <= m.ToTree && m.Fruit >= 0
				case *orchard.Weight:
					ok = ok && m.MassG() > 2.99 && m.MassG() < 701
				case *orchard.SizeSample:
					ok = ok && orchard.CheckDiameter(m.DiametersMM[0]) == nil
				}
				if !ok {
					t.Fatalf("kept %#v", m)
				}
			}
		}
	})
}

func TestANameAsExcelSavesIt(t *testing.T) {
	for _, name := range []string{"Süd", "S\xfcd"} {
		text := "fruit;row;from_m;to_m;block\r\n" + strings.Repeat("454;1;1;6;North\r\n", 100) + "454;1;1;6;" + name
		if got := mustRead(t, orchard.KindPanels, text).Records[100].Head().Block; got != "Süd" {
			t.Errorf("%q was read as %q", name, got)
		}
	}
}
