# Files that repeat known ones: copies, snapshots, rotations and edits.

a cumulative export in the first run is asked about too:
  steps:
    - mkdir in; seq -f '{"i":%g}' 20 >in/0301; seq -f '{"i":%g}' 30 >in/0302; refused on_copy in; refused on_copy in
  expect: {select count(*) from events: [[20]]}

with skip, each cumulative export adds its end, and a dropped table gets it all from the last:
  pipeline: &skipping {input: {format: jsonl, on_copy: skip}}
  steps:
    - mkdir in; seq -f '{"i":%g}' 20 >in/1; seq -f '{"i":%g}' 30 >in/2; load in
    - seq -f '{"i":%g}' 40 >in/3; load in; load in
    - rm in/1 in/2; rm -r lake/events; load in
  expect: {"select count(*), count(distinct i) from events": [[40, 40]]}

with skip, two copies that go on differently each add their own end:
  pipeline: *skipping
  steps:
    - mkdir in; seq -f '{"i":%g}' 20 >in/a; load in
    - (cat in/a; echo '{"i":21}') >in/b; load in
    - (cat in/a; echo '{"i":22}') >in/c; load in; load in
  expect: {"select count(*), count(distinct i) from events": [[22, 22]]}

with load, a copy is loaded once:
  pipeline: {input: {format: jsonl, on_copy: load}}
  steps: ["mkdir in; seq -f '{\"i\":%g}' 20 >in/a; load in", cp in/a in/b; load in; load in]
  expect: {select count(*) from events: [[40]]}

the start of a known file is asked about, whether or not that is gone:
  steps:
    - mkdir in; seq -f '{"i":%g}' 500 >in/whole; load in
    - head -300 in/whole >in/part; refused on_copy in; rm in/whole; refused on_copy in
  expect: {select count(*) from events: [[500]]}

a file and its packed form are one, side by side too:
  steps:
    - mkdir in; seq -f '{"i":%g}' 20 >in/a; gzip -k in/a; load in; load in
    - echo '{"i":21}' >>in/a; load in; gzip -f in/a; load in
  expect: {"select count(*), count(distinct i) from events": [[21, 21]]}

a file that is named twice is loaded once:
  files: {in/a: [{i: 1}]}
  steps: [load in in/a, load in in/a]
  expect: {select count(*) from events: [[1]]}

a link is the file that it leads to:
  files: {in/a: [{i: 1}]}
  steps: [load in, ln -s in other; ln -s in/a latest; load other; load latest]
  expect: {select count(*) from events: [[1]]}

logs that start alike are told apart as they rotate:
  files: {in/app.log.1: [{e: beat}], in/app.log: [{e: beat}, {e: sale}], new: [{e: beat}]}
  steps: [load in, cd in; mv app.log.1 app.log.2; mv app.log app.log.1; cp ../new app.log; cd ..; load in; load in]
  expect: {"select e, count(*) from events group by 1 order by 1": [[beat, 3], [sale, 1]]}

a folder of like files moves to another disk:
  steps:
    - mkdir in; for n in $(seq 40); do echo '{"e":"beat"}' >in/$n; done; load in
    - cp -a in kept; rm -r in; load kept
  expect: {select count(*) from events: [[40]]}

files under different folder columns repeat nothing:
  steps:
    - mkdir -p in/day=1 in/day=2; seq -f '{"i":%g}' 20 | tee in/day=1/a >in/day=2/a; load in
  expect: {select count(*) from events: [[40]]}

a snapshot that is gone and was not the latest is asked about:
  pipeline: &keyed {stages: [{manage_schema: {primary_key: id}}]}
  files: {a: [{id: 1, plan: free}], b: [{id: 1, plan: pro}]}
  steps: [load a, load b, cat a >c; touch -d tomorrow c; rm a; refused on_copy c]
  expect: {select plan from events: [[pro]]}

a dated snapshot may return to one that is gone:
  pipeline: *keyed
  files: {in/users-2025-03-01: [{id: 1, plan: free}], b: [{id: 1, plan: pro}], c: [{id: 1, plan: free}]}
  steps: [load in, rm in/*; mv b in/users-2025-03-02; load in, touch -d tomorrow c; mv c in/users-2025-03-03; load in]
  expect: {select plan from events: [[free]]}

a dropped table gets its rows in their order of arrival:
  pipeline: *keyed
  files: {in/m: [{id: 1, v: 1}, {id: 2, v: 1}], a: [{id: 1, v: 2}, {id: 2, v: 2}], more: [{id: 2, v: 3}]}
  steps: [load in, mv a in; load in, cat more >>in/m; load in, rm -r lake/events; load in]
  expect: {select v from events order by id: [[2], [3]]}

a dropped table that gets a new file first still ends with the latest values:
  pipeline: *keyed
  files: {in/1: [{id: 1, v: 1}, {id: 2, v: 1}], two: [{id: 1, v: 2}]}
  steps: [load in, rm -r lake/events; mv two in/2; load in/2, load in]
  expect: {select v from events order by id: [[2], [1]]}

an edit that undoes nothing is loaded:
  pipeline: *keyed
  files: {in/1: [{id: 1, v: a}], in/2: [{id: 2, v: b}, {id: 3, v: c}]}
  steps: [load in, sed -i 2s/c/d/ in/2; load in]
  expect: {select v from events order by id: [[a], [b], [d]]}

a skipped edit warns on every run:
  pipeline: {input: {format: jsonl, on_edit: skip}}
  files: {in: [{i: 1}, {i: 2}, {i: 3}]}
  steps: [load in, sed -i 2d in, load in 2>said; grep -q edited said, load in 2>said; grep -q edited said]
  expect: {select count(*) from events: [[3]]}

an edited file goes into a table that was dropped for it:
  files: {in: [{i: 1}, {i: 2}, {i: 3}]}
  steps: [load in, sed -i 2d in; rm -r lake/events; load in; load in]
  expect: {select i from events order by 1: [[1], [3]]}

replace stops for no copy and no edit, and leaves a table that loads go on with:
  files: {in/a: [{i: 1}, {i: 2}]}
  steps:
    - load in; sed -i 1d in/a; cp -r in copy
    - cp p.json kept.json; sed -i 's/"output":.{/&"mode":"replace",/' p.json; load in copy; load in copy; mv kept.json p.json
    - echo '{"i":3}' >>in/a; load in copy
  expect: {select i from events order by 1: [[2], [2], [3]]}

a line that was repaired after it stopped a run is no edit:
  files: {in: "{\"i\":1}\n{\"i\":oops}\n{\"i\":3}\n"}
  steps: ["refused in:2 in; refused in:2 in", sed -i s/oops/2/ in; load in]
  expect: {select i from events order by 1: [[1], [2], [3]]}

a file that was seen empty while it was written anew is still known:
  steps:
    - mkdir in; seq -f '{"i":%g}' 30 >in/a; load in
    - ": >in/a; load in"
    - seq -f '{"i":%g}' 40 >in/a; load in
  expect: {select count(*) from events: [[40]]}

a log is rotated and compressed, and not made anew:
  files: {in/app.log: [{i: 1}], more: [{i: 2}]}
  steps: [load in, cat more >>in/app.log; gzip -c in/app.log >in/app.log.1.gz; rm in/app.log; load in]
  expect: {select i from events order by 1: [[1], [2]]}

a retry leaves the failed folder where it is:
  steps:
    - mkdir d1 d2; seq -f '{"i":%g}' 20 | tee d1/a >d2/a; (seq -f '{"i":%g}' 21 40; echo '{x') >d1/b; refused b:21 d1
    - seq -f '{"i":%g}' 21 50 >d2/b; load d2; load d2
  expect: {"select count(*), count(distinct i) from events": [[50, 50]]}

a folder is moved out from under a folder column:
  files: {env=prod/in/a: [{i: 1}]}
  steps: [load env=prod/in, mv env=prod/in kept; load kept]
  expect: {select count(*) from events: [[1]]}

logs are rotated while loads are under way:
  steps:
    - |
      mkdir in; echo '{"i":1}' >in/a.log
      for i in $(seq 2 200); do
        if ((i % 10 == 0)); then
          for n in $(seq 20 -1 1); do [ ! -e in/a.log.$n ] || mv in/a.log.$n in/a.log.$((n + 1)); done
          mv in/a.log in/a.log.1
        fi
        echo "{\"i\":$i}" >>in/a.log; sleep 0.003
      done &
      while [ -n "$(jobs -r)" ]; do load in || true; done; load in
  expect: {"select count(*), count(distinct i) from events": [[200, 200]]}
