package listen

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyLoopbackGoesWithoutCredentials(t *testing.T) {
	for address, local := range map[string]bool{
		"127.0.0.1:80": true, "127.8.0.1:0": true, "[::1]:80": true, "localhost:80": true, "8080": true,
		":80": false, "0.0.0.0:80": false, "[::]:80": false, "192.0.2.1:80": false,
	} {
		listener := Listener{Name: "x", Address: address}
		if _, err := listener.Resolve(); (err == nil) != local || err != nil && !errors.Is(err, ErrExposed) {
			t.Errorf("%s without credentials: %v", address, err)
		}
		listener.Locked = true
		if _, err := listener.Resolve(); err != nil {
			t.Errorf("%s with credentials: %v", address, err)
		}
	}
}

func TestMalformedAddressNamesTheListenerAlone(t *testing.T) {
	for _, address := range []string{"", "127.0.0.1", "127.0.0.1:", "127.0.0.1:99999", "nats://ann:hunter2@127.0.0.1:4222"} {
		_, err := Listener{Name: "x", Address: address, Locked: true}.Resolve()
		if err == nil || !strings.Contains(err.Error(), "the x listener") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestGuard(t *testing.T) {
	const basic = "Basic YW5uOnNlc2FtZQ==" // ann:sesame
	for _, c := range []struct {
		name, password, method, host string
		header                       map[string]string
		want                         int
	}{
		{"loopback", "", "GET", "127.0.0.1:8080", nil, 200},
		{"loopback by name", "", "POST", "LocalHost:8080", map[string]string{"Sec-Fetch-Site": "same-origin"}, 200},
		{"IPv6", "", "GET", "[::1]:8080", nil, 200},
		{"rebound name", "", "GET", "localhost.example:8080", nil, 403},
		{"cross-site form", "", "POST", "localhost:8080", map[string]string{"Sec-Fetch-Site": "cross-site"}, 403},
		{"another port's page", "", "DELETE", "localhost:8080", map[string]string{"Origin": "http://localhost:9"}, 403},
		{"no password", "sesame", "GET", "localhost", nil, 401},
		{"wrong password", "sesame!", "GET", "farm.example", map[string]string{"Authorization": basic}, 401},
		{"basic", "sesame", "POST", "farm.example", map[string]string{"Authorization": basic}, 200},
		{"bearer", "sesame", "GET", "farm.example", map[string]string{"Authorization": "Bearer sesame"}, 200},
		{"cross-site with a remembered password", "sesame", "POST", "farm.example", map[string]string{"Authorization": basic, "Sec-Fetch-Site": "cross-site"}, 403},
	} {
		request, response := httptest.NewRequest(c.method, "http://"+c.host+"/", nil), httptest.NewRecorder()
		for key, value := range c.header {
			request.Header.Set(key, value)
		}
		Guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), c.password).ServeHTTP(response, request)
		if response.Code != c.want {
			t.Errorf("%s: status %d, want %d", c.name, response.Code, c.want)
		}
	}
}
