package mot

import (
	"bytes"
	"strings"
	"testing"
)

func rewrite(text string) (string, error) {
	observations, err := parse(strings.NewReader(text))
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	err = Write(&out, observations)
	return out.String(), err
}

func TestFramesAndPixelsCountFromZeroInMemory(t *testing.T) {
	got, err := parse(strings.NewReader("1,-1,10,20,30,40,0.5"))
	if err != nil || got[0].Frame != 0 || got[0].Fruit != NoIdentity || got[0].Score != 0.5 || got[0].Box.Left != 9 || got[0].Box.Top != 19 || got[0].Box.Width != 30 {
		t.Fatal(got, err)
	}
}

func TestSpellingsOfOneFile(t *testing.T) {
	const want = "1,7,-1.50,2.00,3.00,4.00,1.000,-1,-1,-1\n2,-1,5.00,6.00,7.00,8.00,0.250,-1,-1,-1\n"
	for _, text := range []string{
		want,
		"1,7,-1.5,2,3,4,-1,-1,-1,-1\n2,-1,5,6,7,8,.25",
		"\ufeffFrame;Id;X;Y;W;H;Conf\r\n1;7;-1,5;2;3;4\r\n\r\n2;-1;5;6;7;8;0,25\r\n",
		"1.000e+00 7.000e+00 -1.5 2 3 4 1\n2 -1 5 6 7 8 0.25",
	} {
		if got, err := rewrite(text); err != nil || got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestBadRows(t *testing.T) {
	for text, want := range map[string]string{
		"0,1,1,1,1,1":              "line 1: frame 0",
		"1,1,1,1,1,1\n2,1.5,1,1,1": "line 2: needs 6 columns",
		"1,1.5,1,1,1,1":            "identity 1.5",
		"1,1,1,1,-1,1":             "negative size",
		"1,1,1e30,1,1,1":           "beyond the limit",
		`{"tracks": []}`:           "line 1",
	} {
		if _, err := rewrite(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzWhatIsWrittenCanBeRead(f *testing.F) {
	f.Add("frame,id\n1,-1,1.5,2,3,4,0.5\n")
	f.Add("3;4294967294;1,5;2;3;4")
	f.Fuzz(func(t *testing.T, text string) {
		once, err := rewrite(text)
		if err != nil {
			return
		}
		if twice, err := rewrite(once); err != nil || strings.Count(twice, "\n") != strings.Count(once, "\n") {
			t.Fatalf("%q became %q, %v", once, twice, err)
		}
	})
}
