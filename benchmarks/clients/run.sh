#!/usr/bin/env bash
# Check the server with clients that we did not write: run.sh [FOLDER]
# It needs Node 26 and dressagent-server on the PATH, and installs the clients in FOLDER.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "${1:-$(mktemp -d)}"
npm install --silent --prefix . @modelcontextprotocol/{conformance@0.2.0-alpha.12,inspector@2.19.0,client@2.6.0}
cp "$here/sdk.mjs" .
DRESSAGENT_HOME=$(mktemp -d)
export DRESSAGENT_HOME
exec 3< <(exec dressagent-server --http 0 --no-token)
open=$!
exec 4< <(exec dressagent-server --http 0)
guarded=$!
trap 'kill $open $guarded; rm -r "$DRESSAGENT_HOME"' EXIT
read -r url <&3
read -r DRESSAGENT_URL <&4
DRESSAGENT_TOKEN=$(dressagent-server token someone all)
export DRESSAGENT_URL DRESSAGENT_TOKEN

# The other scenarios call the suite's own example tools, or test features that we do not offer.
# So do two checks of server-stateless, which therefore fail.
both="tools-list resources-list prompts-list dns-rebinding-protection server-sse-multiple-streams"
for scenario in $both server-initialize server-session-lifecycle ping; do
    echo "2025-11-25 $scenario: $(npx conformance server --url "$url" --scenario "$scenario" --spec-version 2025-11-25 2>&1 | grep '^Passed')"
done
for scenario in $both server-stateless sep-2164-resource-not-found caching http-header-validation; do
    echo "2026-07-28 $scenario: $(npx conformance server --url "$url" --scenario "$scenario" --spec-version 2026-07-28 2>&1 | grep '^Passed')"
done

for target in "$url" "dressagent-server -e DRESSAGENT_HOME=$DRESSAGENT_HOME"; do
    npx mcp-inspector --cli $target --method tools/list | grep -c inputSchema
    npx mcp-inspector --cli $target --method tools/call --tool-name Open --tool-arg height=168cm | grep -c PlanLayers
done
node sdk.mjs
