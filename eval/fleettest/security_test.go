package fleettest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"bushel/internal/bus"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/internal/store/drones"
	"bushel/schemas"
)

func fileWith(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	Must(t, os.WriteFile(path, content, 0o600))
	return path
}

// selfSigned gives the files of a certificate for loopback, which is its own authority and suits a client too.
func selfSigned(t *testing.T) (cert, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(private)
	Must(t, errors.Join(certErr, keyErr))
	return fileWith(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})), fileWith(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

// fails checks that a command fails with a text, and without the secret hunter2.
func fails(t *testing.T, want string, args ...string) {
	t.Helper()
	if err := programs.Try(t, nil, args...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%v: got %v, want %q", args, err, want)
	}
}

func TestNoListenerOpensToTheNetworkWithoutCredentials(t *testing.T) {
	for listener, remedy := range map[string]string{
		"nats": "bushel user add", "mqtt": "bushel user add", "rtmp": "bushel drone add", "metrics": "BUSHEL_METRICS_PASSWORD", "http": "BUSHEL_HTTP_PASSWORD",
	} {
		fails(t, remedy, "serve", "--data", t.TempDir(), "--nats-listen", "0", "--rtmp-listen", "0", "--http-listen", "0", "--"+listener+"-listen", ":0")
	}
}

func TestSecretsStayOutOfErrorsAndHelp(t *testing.T) {
	nobody := FreeAddress(t)
	for _, login := range []string{"ann:hunter2", "hunter2", "ann:hunter2%", "ann:hunter2/x", "ann:1#hunter2", "ann:hunter2,x", "ann:hunter2 x"} {
		fails(t, "--nats", "flights", "--nats", "nats://"+login+"@"+nobody)
	}
	fails(t, "no such file", "flights", "--nats", nobody, "--nats-password-file", "hunter2")
	help := Launch(t, "help", "env", "BUSHEL_NATS=nats://ann:hunter2@"+nobody, "BUSHEL_RTSP=a=rtsp://ann:hunter2@"+nobody, programs.Path("bushel"), "ingest", "--help")
	if help.Wait() != 0 || strings.Contains(help.Log(), "hunter2") {
		t.Error("the help shows the environment")
	}
	Launch(t, "variable", "env", "BUSHEL_SILENCE=soon", programs.Path("bushel"), "ingest", "--nats", nobody).Await("BUSHEL_SILENCE is no valid duration")
}

func TestServeWithTLSUsersKeysAndMetrics(t *testing.T) {
	reference, data, users := ordinary(t), t.TempDir(), filepath.Join(t.TempDir(), "users.json")
	t.Parallel()
	cert, key := selfSigned(t)
	var analyst, dock, drone, other issued
	Must(t, programs.Try(t, &analyst, "user", "add", "ann", "--role", "analyst", "--orchard", "north", "--users", users))
	Must(t, programs.Try(t, &dock, "user", "add", "dock", "--role", "telemetry", "--serial", "SN1", "--users", users))
	Must(t, programs.Try(t, &drone, "drone", "add", "mavic", "--orchard", "north", "--serial", "SN1", "--data", data))
	url, rtmp, metrics, password := FreeAddress(t), FreeAddress(t), FreeAddress(t), fileWith(t, []byte("hunter2\r\n"))
	Must(t, programs.Try(t, nil, "user", "add", "bushel", "--role", "operator", "--password-file", password, "--users", users))
	serve := Launch(t, "serve", "env", "BUSHEL_DATA="+data, "BUSHEL_REQUIRE_KEYS=true", programs.Path("bushel"), "serve", "--log-level", "debug",
		"--nats-listen", url, "--rtmp-listen", rtmp, "--http-listen", "0", "--metrics-listen", metrics, "--mqtt-listen", "0",
		"--users", users, "--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert)
	serve.Await(`"ready"`)
	with := func(password string, args ...string) []string {
		return append(args, "--nats", url, "--nats-ca", cert, "--nats-cert", cert, "--nats-key", key, "--nats-password-file", password)
	}
	fails(t, "--nats-ca", "flights", "--nats", url, "--nats-password-file", password)
	fails(t, "--nats-cert", "flights", "--nats", url, "--nats-password-file", password, "--nats-ca", cert)
	fails(t, "refused the credentials", with(fileWith(t, []byte("hunter22")), "flights")...)
	fails(t, "already", with(password, "drone", "add", "twin", "--serial", "SN1")...)
	Must(t, programs.Try(t, &other, with(password, "drone", "add", "other")...))
	denied := Launch(t, "flights", with(fileWith(t, []byte(analyst.Password)), programs.Path("bushel"), "flights", "--nats-user", "ann")...)

	secure := []nats.Option{nats.RootCAs(cert), nats.ClientCert(cert, key)}
	b, err := bus.Connect(t.Context(), url, bus.Options{NATS: append(secure, nats.UserInfo("bushel", "hunter2"))})
	Must(t, err)
	defer b.Close()
	positions, err := nats.Connect(url, append(secure, nats.UserInfo("dock", dock.Password))...)
	Must(t, err)
	defer positions.Close()
	for _, message := range []string{`{"latitude":46.35,"longitude":11.04,"unix_ms":1800000000000}`, `{"lat":1}`} {
		Must(t, positions.Publish(schemas.FixSubject("SN1"), []byte(message))) // before the flight begins
	}

	f := &Fleet{t: t}
	keyless, mistaken := f.Drone(rtmp, "mavic", reference.video, 9), f.Drone(rtmp, "mavic?key="+other.Key, reference.video, 9)
	sender := f.Drone(rtmp, drone.Key, reference.video, 4, "-stream_loop", "-1")
	flight := schemas.FlightKey{Orchard: "north", ID: "mavic"}
	Eventually(t, "the fix joins the flight", func() bool {
		stored, err := store.Get[schemas.Telemetry](t.Context(), b, flight.TelemetrySubject("*"))
		return err == nil && len(stored.GetFixes()) == 1 && stored.Fixes[0].UnixMs == 1800000000000
	})
	Eventually(t, "every stage is measured", func() bool {
		_, text := get("http://"+metrics+"/metrics", "")
		return strings.Contains(text, `bushel_open_runs{priority="live"} 1`) && strings.Contains(text, `bushel_backlog_seconds{priority="live",stage="detect"}`) &&
			strings.Contains(text, `bushel_fixes_total{outcome="refused"} 1`) && strings.Count(text, "\nbushel_latency_seconds_count") == 4 &&
			!strings.Contains(text, `bushel_latency_seconds_count{stage="aggregate"} 0`) && !strings.Contains(text, `bushel_frames_total{stage="ingest"} 0`)
	})
	if status, _ := get("http://"+metrics+"/readyz", ""); status != http.StatusOK {
		t.Errorf("readiness is %d", status)
	}
	Must(t, programs.Try(t, nil, with(password, "drone", "remove", "mavic", "--orchard", "north")...))
	var listed []drones.Drone
	if Must(t, programs.Try(t, &listed, with(password, "drone", "list")...)); fmt.Sprint(listed) != "[default/other]" {
		t.Errorf("the drones are %v", listed)
	}
	if keyless.Wait() == 0 || mistaken.Wait() == 0 || sender.Wait() == 0 {
		t.Error("a sender without its key, or a removed one, was served")
	}
	denied.Await("not allowed")
	for _, secret := range []string{"hunter2", drone.Key, other.Key, analyst.Password, dock.Password} {
		Must(t, filepath.WalkDir(data, func(path string, _ os.DirEntry, _ error) error {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), secret) {
				return errors.New(path + " holds a secret")
			}
			return nil
		}))
		if strings.Contains(serve.Log(), secret) {
			t.Error("the log holds a secret")
		}
	}
}

func TestTokensAndCredentialsFilesOpenAnOutsideServer(t *testing.T) {
	issue := func(claims jwt.Claims, by nkeys.KeyPair) string {
		token, err := claims.Encode(by)
		Must(t, err)
		return token
	}
	pair := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		keys, err := create()
		Must(t, err)
		public, err := keys.PublicKey()
		Must(t, err)
		return keys, public
	}
	operator, operatorID := pair(nkeys.CreateOperator)
	account, accountID := pair(nkeys.CreateAccount)
	_, systemID := pair(nkeys.CreateAccount)
	user, userID := pair(nkeys.CreateUser)
	rights := jwt.NewAccountClaims(accountID)
	rights.Limits.DiskStorage = jwt.NoLimit
	seed, _ := user.Seed() // a new pair has one
	creds, err := jwt.FormatUserConfig(issue(jwt.NewUserClaims(userID), account), seed)
	Must(t, err)
	for config, login := range map[string][]string{
		`authorization {token: "sesame"}`: {"--nats-token-file", fileWith(t, []byte("sesame\n"))},
		fmt.Sprintf("operator: %s\nsystem_account: %s\nresolver: MEMORY\nresolver_preload {%[2]s: %s, %s: %s}", issue(jwt.NewOperatorClaims(operatorID), operator),
			systemID, issue(jwt.NewAccountClaims(systemID), operator), accountID, issue(rights, operator)): {"--nats-creds", fileWith(t, creds)},
	} {
		url := FreeAddress(t)
		config += fmt.Sprintf("\nlisten: %q\njetstream {store_dir: %q}\n", url, t.TempDir())
		Launch(t, "nats", programs.Path("nats-server"), "--config", fileWith(t, []byte(config))).Await("Server is ready")
		fails(t, "refused the credentials", "flights", "--nats", url)
		Must(t, programs.Try(t, nil, append(login, "flights", "--nats", url)...))
	}
}
