# Reads the output of `go test -v ./...`. Fails if a package with container tests skipped a test,
# or if either home of such tests passed none. Of a package that passed, it prints only the skipped
# tests and the closing line.

BEGIN {
	passed_under["rundata/testbed"] = 0
	passed_under["rundata/orchestrator/cmd/rundata"] = 0
}

/^--- PASS: / { passed++ }
/^ *--- SKIP: / { skipped = skipped $0 "\n" }

/^(ok +|FAIL|\? +)\t/ {
	printf "%s%s\n", ($1 == "FAIL" ? held : skipped), $0
	fflush()
	for (home in passed_under) {
		if (index($2 "/", home "/") != 1) continue
		passed_under[home] += passed
		if (skipped != "") problems = problems "ci: " $2 " skipped tests:\n" skipped
	}
	held = skipped = ""
	passed = 0
	next
}

!/^=== (RUN|PAUSE|CONT) |^ *--- PASS: / { held = held $0 "\n" }

END {
	printf "%s", held
	for (home in passed_under) {
		if (passed_under[home] == 0) problems = problems "ci: no test passed under " home "\n"
	}
	printf "%s", problems
	exit problems != ""
}
