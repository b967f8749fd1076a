package spark

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"rundata/testbed"
	"rundata/topologies"
	"rundata/workloads/work"
)

// eventFolder is emptied as each driver starts.
const eventFolder = "/var/spill/Driver"

// Program is a user's Spark application. Its file is on every node, where commands run.
type Program struct {
	// File is a jar or a Python script, by its name alone.
	File string
	// Class is a jar's main class, unless its manifest names that.
	Class string
	// Settings are Spark's, each as key=value.
	Settings  []string
	Arguments []string
	// Stdout gets what it prints, and Stderr the driver's log.
	Stdout, Stderr io.Writer
}

// IsPython reports whether the program is a script.
func (p Program) IsPython() bool { return path.Ext(p.File) == ".py" }

// StartProgram returns once the program waits for its context, and every executor is there. [Session.Go] lets it on.
// sparkPlaces leaves its tasks to Spark's own scheduler, whose timers are then slowed down by slowMotion.
func StartProgram(
	ctx context.Context, cluster *testbed.Cluster, p Program, sparkPlaces bool, slowMotion float64,
) (*Session, error) {
	settings := []string{
		"spark.eventLog.enabled=true", "spark.eventLog.dir=file://" + eventFolder,
		"spark.eventLog.compress=false", "spark.eventLog.rolling.enabled=false",
		fmt.Sprintf("spark.rundata.sparkPlaces=%t", sparkPlaces),
		fmt.Sprintf("spark.locality.wait=%.0fms", 3000*slowMotion),
		fmt.Sprintf("spark.scheduler.revive.interval=%.0fms", 1000*slowMotion),
	}
	var arguments []string
	for _, setting := range append(settings, p.Settings...) {
		arguments = append(arguments, "--conf", setting)
	}
	if p.Class != "" {
		arguments = append(arguments, "--class", p.Class)
	}
	// As a local: address, Spark takes the file to be on every node, and sends it to none.
	arguments = append(arguments, localAddress(p.File))
	s := startDriver(cluster, append(arguments, p.Arguments...), p.Stdout, p.Stderr)

	err := s.startExecutors(ctx)
	if endedWell(err) {
		err = errors.New("the program ended without using the cluster; " +
			"it must make a SparkContext or a SparkSession, and set no master of its own")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Go gives a program its context.
func (s *Session) Go() { s.driver.send("go", nil) }

// AwaitProgram returns when the program has ended, with an error unless it did so well.
func (s *Session) AwaitProgram(ctx context.Context) error {
	_, err := await[struct{}](ctx, s.driver, nil)
	if endedWell(err) {
		return nil
	}
	return err
}

// EventLog returns the name and the text of the event log of a program that has ended.
func (s *Session) EventLog(ctx context.Context) (name string, text []byte, err error) {
	const script = "cd " + eventFolder + " && ls spark-application-* && cat spark-application-*"
	var out, complaints bytes.Buffer
	status, err := s.cluster.Exec(ctx, topologies.Master, []string{"sh", "-c", script}, strings.NewReader(""), &out, &complaints)
	if err == nil && status != 0 {
		err = errors.New(strings.TrimSpace(complaints.String()))
	}
	if err != nil {
		return "", nil, fmt.Errorf("fetch Spark's event log: %w", err)
	}
	line, text, _ := bytes.Cut(out.Bytes(), []byte("\n"))
	return path.Base(string(line)), text, nil
}

func localAddress(file string) string {
	return (&url.URL{Scheme: "local", Path: path.Join(work.Folder, file), OmitHost: true}).String()
}
