// The look of the HTML page.
#pragma once

#include <string_view>

namespace madrigal::replay {

inline constexpr std::string_view kPageStyle = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1c2330; --faint: #5d6878; --line: #dde1e8;
  --error: #c4302b; --warning: #a86200; --note: #2563b0; --good: #227a4a; --mark: #fff1bf; }
@media (prefers-color-scheme: dark) { :root { --page: #12161c; --card: #1b212a; --ink: #e3e8ef; --faint: #9aa6b5;
  --line: #303946; --error: #ff7b72; --warning: #e3a93c; --note: #79b0ff; --good: #57c785; --mark: #4a3f14; } }
* { box-sizing: border-box; }
html { scroll-padding-top: 8rem; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; }
header { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: .3rem 2rem; align-items: baseline;
  padding: .7rem max(1.2rem, 50% - 37.8rem); background: var(--card); border-bottom: 1px solid var(--line); }
header h1 { margin: 0 auto 0 0; font-size: 1.1rem; overflow-wrap: anywhere; }
header small, .faint, th, dt { color: var(--faint); font-weight: 400; }
nav a { margin-left: 1.1rem; }
a { color: var(--note); text-decoration: none; }
a:hover { text-decoration: underline; }
main { max-width: 78rem; margin: auto; padding: 0 1.2rem 3rem; }
h2 { margin: 1.6rem 0 .6rem; font-size: 1rem; }
.card { margin-bottom: .6rem; padding: .7rem 1rem; background: var(--card); border: 1px solid var(--line);
  border-radius: 6px; overflow-x: auto; }
.error { --tone: var(--error); } .warning { --tone: var(--warning); } .note { --tone: var(--note); }
.good { --tone: var(--good); } .plain { --tone: var(--faint); }
.finding { border-left: 4px solid var(--tone); }
.finding h3 { margin: 0 0 .3rem; font-size: 1rem; font-weight: 600; overflow-wrap: anywhere; }
.tone { color: var(--tone); font-weight: 600; }
.finding .tone { margin-right: .5rem; font-size: .75rem; letter-spacing: .05em; text-transform: uppercase; }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
th, td { padding: .2rem 1rem .2rem .3rem; text-align: left; vertical-align: top; white-space: nowrap; }
td:last-child { width: 100%; white-space: normal; overflow-wrap: anywhere; }
thead + tbody tr { border-top: 1px solid var(--line); }
td.code, .tree { font: 12.5px/1.5 ui-monospace, monospace; }
tr:target { background: var(--mark); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1.5rem; margin: 0; }
dd { margin: 0; overflow-wrap: anywhere; }
svg { display: block; width: 100%; min-width: 40rem; }
svg text { fill: var(--faint); font-size: 12px; }
svg line { stroke: var(--line); }
svg rect { fill: var(--tone); }
.tree ul { margin: 0; padding-left: 1.4rem; list-style: none; }
.tree > ul { padding-left: 0; }
.tree li > div { padding-left: 1.05em; }
summary { cursor: pointer; }
)css";

}  // namespace madrigal::replay
