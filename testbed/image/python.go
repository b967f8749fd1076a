package image

import (
	"embed"
	"encoding/xml"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"
)

//go:embed python
var embeddedPython embed.FS

var pythonFolder, _ = fs.Sub(embeddedPython, "python")

const installPython = `python3 -c 'import ensurepip' || { apt-get update && apt-get install -y python3-venv; }`

func pythonLayer() layer {
	r := recipe{
		job: "gather Python", files: only(pythonFolder, "python.sh", "install.sh"),
		script: "python.sh", prepare: installPython,
	}
	return gathered("python", "Adding Python to the image, once", r, unpack+" && bash /opt/python/install.sh")
}

func pySparkLayer() layer {
	files := only(pythonFolder, "pyspark.sh")
	files["version"] = &fstest.MapFile{Data: []byte(SparkVersion()), Mode: 0o644}
	r := recipe{job: "gather PySpark", files: files, script: "pyspark.sh", prepare: installPython, usesPip: true}
	const install = unpack + " && python3 -m compileall -q -j 0 /opt/spark/python && python3 -c 'import pyspark.sql'"
	return gathered("pyspark", "Adding PySpark to the image, which fetches 450 MB, once", r, install)
}

// SparkVersion is the release of Spark, and of PySpark, that an image gets.
func SparkVersion() string {
	var pom struct {
		Version string `xml:"properties>spark.version"`
	}
	text, _ := fs.ReadFile(sparkFolder, "pom.xml")
	_ = xml.Unmarshal(text, &pom) // A test sees that it is there.
	return pom.Version
}

// pipSettings maps where pip looks in a container to the files of this machine that may belong there.
func pipSettings() map[string][]string {
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	return map[string][]string{
		"/etc/pip.conf":   {"/etc/pip.conf"},
		"~/.pip/pip.conf": {filepath.Join(home, ".pip", "pip.conf")},
		"~/.config/pip/pip.conf": {
			os.Getenv("PIP_CONFIG_FILE"), filepath.Join(config, "pip", "pip.conf"),
			filepath.Join(home, ".config", "pip", "pip.conf"),
		},
	}
}

// pipVariables are the settings that name servers. Those that name files would mean nothing in a container.
func pipVariables() (variables []string) {
	for _, name := range []string{"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "PIP_PROXY"} {
		if value := os.Getenv(name); value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}
