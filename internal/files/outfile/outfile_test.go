package outfile

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, got := range map[string]string{
		"out.mp4": For("out.mp4", "a", ".txt", 1), "out-a.mp4": For("out.mp4", "a", ".txt", 2),
		"a.txt": For(".", "a", ".txt", 1), "": For("", "a", ".txt", 2),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRefusalsAndFailuresLeaveEverythingAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("in.mp4", []byte("video"), 0o600), os.Symlink("in.mp4", "link.mp4")); err != nil {
		t.Fatal(err)
	}
	for cause, outputs := range map[string][]string{
		"in.mp4: it is an input": {"./in.mp4"}, "link.mp4: it is an input": {"link.mp4"}, "a folder": {"."},
		"no such file": {"fine.txt", "absent/out.txt"}, "two results": {"a.txt", "./a.txt"},
	} {
		if err := Check(outputs, []string{"in.mp4"}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gave %v, want %q", outputs, err, cause)
		}
	}
	err := Write("in.mp4", func(w io.Writer) error {
		_, err := w.Write([]byte("half"))
		return errors.Join(err, io.ErrUnexpectedEOF)
	})
	kept, _ := os.ReadFile("in.mp4")
	if entries, _ := os.ReadDir("."); err == nil || string(kept) != "video" || len(entries) != 2 {
		t.Errorf("a failed write gave %v, and left %q among %v", err, kept, entries)
	}
}

func TestALinkStaysAndItsFileIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.WriteFile("file.txt", []byte("old"), 0o600), os.Symlink("file.txt", "link.txt"),
		Write("link.txt", func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return err
		}))
	content, _ := os.ReadFile("file.txt")
	if link, _ := os.Readlink("link.txt"); err != nil || link != "file.txt" || string(content) != "new" {
		t.Errorf("got %v, a link to %q, and %q", err, link, content)
	}
}
