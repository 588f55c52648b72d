package dashboard_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	. "bushel/internal/server/servertest"
)

// tab is a page in headless Chromium. An exception, or anything that the page's policy blocks, fails the test.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func newTab(t testing.TB) *tab {
	var why strings.Builder
	find := exec.Command("testdata/chromium")
	find.Stderr = &why
	path, err := find.Output()
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("no browser could be had: %s", &why)
	} else if err != nil {
		t.Fatalf("no browser could be had: %v: %s", err, &why)
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(strings.TrimSpace(string(path))),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.StartTimeout(2*time.Minute))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message := range messages {
			if message.IsException() || message.Type == chromedp.ConsoleError && message.Source != "network" {
				t.Errorf("the page reports %s at %s:%d", message, message.URL, message.Line)
			}
		}
	}()
	t.Cleanup(func() { stop(); <-done })
	return &tab{t, ctx}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	Must(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	Must(b.t, err)
	return value
}

func (b *tab) await(condition string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool]("Boolean("+condition+")", chromedp.WithPollingInterval(25*time.Millisecond), chromedp.WithPollingTimeout(time.Minute)))
	if err != nil {
		b.t.Fatalf("waiting for %s: %v; the page reads:\n%s", condition, err, evaluate[string](b, "document.body.innerText"))
	}
}

func element(selector string) string {
	quoted, _ := json.Marshal(selector)
	return fmt.Sprintf("document.querySelector(%s)", quoted)
}

// see waits until an element shows some texts.
func (b *tab) see(selector string, texts ...string) {
	b.t.Helper()
	list, _ := json.Marshal(texts)
	b.await(fmt.Sprintf("%s?.checkVisibility() && %s.every((text) => %[1]s.innerText.includes(text))", element(selector), list))
}

func (b *tab) click(selectors ...string) {
	b.t.Helper()
	for _, selector := range selectors {
		b.do(chromedp.Click(chromedp.CSS(selector)))
	}
}

func (b *tab) sendFiles(form string, paths ...string) {
	b.t.Helper()
	b.do(chromedp.SetUploadFiles(chromedp.CSS(form+" input"), paths))
	b.click(form + " button")
}

// picture saves a screenshot, if go test was asked to keep such files.
func (b *tab) picture(name string) {
	b.t.Helper()
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	Must(b.t, err)
	Must(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), png, 0o644))
}

// pixels is an expression for the number of the map's pixels that have a colour.
func pixels(red, green, blue int) string {
	return fmt.Sprintf(`((c) => new Uint32Array(c.getContext("2d").getImageData(0, 0, c.width, c.height).data.buffer)
		.filter((pixel) => pixel === %d).length)(document.querySelector("canvas"))`, 255<<24|blue<<16|green<<8|red)
}
