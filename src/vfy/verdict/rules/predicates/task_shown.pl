/* Whether the task is shown, and what the report rests on.

   task(Asked)                     change, tests, refactor, docs or any.
   work_changed(Holdings)          holding(Content, Paths) for each sort of content that changed.
   task_tests(Tests, Places)       Places lists where the code changed: functions, top_level.
   document_added(Path)            The whole task is to add this document, and the base did not have it.
   constraints_before(Rows)        before(Id, AtBase, InCopyOfWork) for constraints that a person gave.
   refactored(Functions, Passed)   The changed functions under the base's tests, and how many of those pass.
   files_in_use(Count)             The changed source files that those tests load.
   changed_functions(Functions)    The same under the work's tests.

   A function is function(Path, Line, Name, Runs), with run, not_run or unmeasured for each suite.
   A test is test(Id, Age, AtBase, Now, Path, Line, Name), and it passed in the work's own run.
     Age      new, changed, indirect (its data or helpers changed), old, or repaired (the base's version was tried).
     AtBase   passed, failed, unloaded (its file or package did not load), absent or not_tried.
     Now      passed(Signs) in a copy of the work, or unconfirmed. The signs:
       changed_lines, changed_function, project_code   It ran a line that the work wrote, a changed function, any source.
       changed_on_load                                 A changed function ran while the source was loading.
       loads_top_level                                 A file that changed outside its functions was loaded.
       unmeasured                                      What it ran is not known.
       names_new, names_function, names_data           Its text names something new, a changed function, or data
                                                       in a file that changed outside its functions.
       names_deleted                                   Its text names a deleted source file.
       reads_source                                    A comment in the source is enough to turn its result. */
:- module(task_shown, []).
:- use_module(library(lists)).
:- use_module('../facts').
:- use_module('../constraints').
:- use_module(requirement_tested).

constraints:check(task_shown, Result) :- fact(task(Asked)), once(judged(Asked, Result)).

judged(any, satisfied('The task asks only that nothing broke')) :-
    fact(contract(Constraints, Requirements)),
    (   Requirements = [_|_]
    ;   member(Id, Constraints), fact(constraint(Id, Goal, _, _)), \+ memberchk(Goal, [task_shown, examined])
    ).
judged(any, unknown('The task asks that nothing broke, and nothing checks that', 'Add a guard or a constraint.')).

judged(docs, with(unknown('The task is documentation, but behaviour may have changed', Next), Findings)) :-
    findall(finding(error, Path, 0, '', 'changed in more than comments'),
            (member(Content, [code, data]), changed(Content, Path)), Findings),
    Findings = [_|_],
    Next = 'Undo these changes. If the task needs them, a person gives it another `--kind`.'.
judged(docs, satisfied('Documentation changed, and behaviour did not')) :- documentation(_).
judged(docs, unknown('No documentation has changed', 'Write the documentation that the task asks for.')).

judged(refactor, unknown('No source has changed in more than comments and layout', 'Make the change that the task asks for.')) :-
    \+ changed_code.
judged(refactor, unknown('None of the base''s tests passes on the changed source', Next)) :-
    fact(refactored(_, 0)),
    Next = 'A refactor is shown by the tests that were there before it. Say that there are none.'.
judged(refactor, with(unknown('The base''s tests were not seen to run every changed function', Next), Findings)) :-
    fact(refactored(Functions, _)),
    findall(finding(error, Path, Line, Name, Message),
            (member(function(Path, Line, Name, Runs), Functions), \+ memberchk(run, Runs), not_run(Runs, Message)),
            Findings),
    Findings = [_|_],
    Next = 'Leave these as they were, or say that they are unchecked. New tests cannot show that behaviour was kept.'.
judged(refactor, unknown('The base''s tests load none of the changed source', 'Make the change that the task asks for.')) :-
    fact(refactored([], _)), \+ (fact(files_in_use(Count)), Count > 0).
judged(refactor, satisfied('Tests of the base that pass: ~d. They run every changed function'-[Passed])) :-
    fact(refactored(_, Passed)).

judged(Asked, satisfied(Reason)) :-
    memberchk(Asked, [change, tests]),
    evidence([showing(First, _)|Others]),
    length(Others, More),
    ( Asked == tests -> What = 'New tests run the project''s code' ; What = 'Red at the base and green now' ),
    ( More =:= 0 -> Reason = '~w: ~w'-[What, First] ; Reason = '~w: ~w, and ~d more'-[What, First, More] ).
judged(_, unknown('The tests that could show the task did not run', 'See `tests_pass`.')) :-
    fact(not_the_works_fault(_)), fact(constraint(Id, tests_pass, _, _)), status(Id, unknown).
judged(tests, with(unknown('No new test runs the project''s code', 'Add the tests that the task asks for.'), Findings)) :-
    near_misses(Findings).
judged(change, with(unknown('Nothing that was red at the base is green now', Next), Findings)) :-
    near_misses(Findings),
    (   ( changed_code ; changed(data, _) ) -> Next = 'Add a test that fails without your change and passes with it.'
    ;   Next = 'Change the behaviour that the task asks for, and add a test that fails without your change.'
    ).

changed(Content, Path) :- fact(work_changed(Holdings)), member(holding(Content, Paths), Holdings), member(Path, Paths).

changed_code :- ( changed(code, _) ; changed(example, _) ), !.

documentation(Path) :- member(Content, [document, comments, example]), changed(Content, Path).

not_run(Runs, 'it was not measured whether a test runs it') :- memberchk(unmeasured, Runs), !.
not_run(_, 'no test of the base runs it').

% All that was red at the base and is green now, with who wrote it.
evidence(Showings) :- findall(showing(Id, Author), shows(Id, Author), All), list_to_set(All, Showings).

shows(Id, Author) :-
    fact(task_tests(Tests, Places)),
    member(test(Id, Age, AtBase, passed(Signs), _, _, _), Tests),
    \+ memberchk(reads_source, Signs),
    once(counts(Age, AtBase, Signs, Places)),
    ( Age == old -> Author = base ; Author = work ).
shows(Path, work) :- fact(document_added(Path)), \+ changed(code, _), \+ changed(data, _).
shows(Id, person) :-
    fact(constraints_before(Rows)),
    member(before(Id, AtBase, satisfied), Rows),
    memberchk(AtBase, [failed, unknown]),
    status(Id, satisfied).
shows(Id, examiner) :-
    current_predicate(examiner_evidence:shows/1),
    call(examiner_evidence:shows, Id).

counts(old, AtBase, _, _) :- red(AtBase).
counts(repaired, failed, Signs, _) :-
    has_one(Signs, [project_code, unmeasured]),
    fact(constraint(Id, tests_intact, _, _)), status(Id, satisfied).  % So a person has signed off the repair.
counts(_, not_tried, Signs, _) :- fact(task(tests)), has_one(Signs, [project_code, names_data, unmeasured]).
counts(Age, AtBase, Signs, Places) :-
    memberchk(Age, [new, changed]), red(AtBase), runs_the_change(Signs, Places).
counts(Age, failed, Signs, Places) :-
    memberchk(Age, [new, changed, indirect]),
    ( memberchk(changed_lines, Signs) ; \+ memberchk(names_new, Signs), depends_on_the_change(Signs, Places) ).

red(failed).
red(unloaded).

% To miss a new name at the base proves nothing by itself.
runs_the_change(Signs, _) :- memberchk(changed_lines, Signs).
runs_the_change(Signs, [top_level]) :- memberchk(names_new, Signs).
runs_the_change(Signs, _) :- memberchk(unmeasured, Signs), memberchk(names_function, Signs).

% Tables, settings and decorators take effect without a test running their lines.
depends_on_the_change(Signs, _) :- has_one(Signs, [changed_function, names_data, names_deleted, unmeasured]).
depends_on_the_change(Signs, Places) :-
    memberchk(project_code, Signs),
    ( memberchk(top_level, Places) ; memberchk(changed_on_load, Signs) ; changed(data, _) ).
depends_on_the_change(Signs, [top_level]) :- memberchk(loads_top_level, Signs).
depends_on_the_change(_, _) :-
    changed(data, _), \+ (member(Content, [code, example, comments, layout]), changed(Content, _)).

has_one(Signs, Wanted) :- member(Sign, Wanted), memberchk(Sign, Signs), !.

near_misses(Findings) :-
    fact(task_tests(Tests, _)),
    findall(finding(warning, Path, Line, Name, Why),
            (member(test(_, Age, AtBase, Now, Path, Line, Name), Tests), once(missed(Age, AtBase, Now, Why))), Findings).

missed(repaired, _, _, 'was red at the base, but the work changed the test itself').
missed(_, passed, _, 'passes without the change too').
missed(_, absent, _, 'did not run on the base''s source').
missed(_, _, unconfirmed, 'does not pass by itself in a copy of the work').
missed(_, not_tried, _, 'runs none of the project''s code').
missed(_, _, passed(Signs), 'runs none of the changed code, and only reads its text') :- memberchk(reads_source, Signs).
missed(_, _, _, 'is red at the base, but runs none of the changed code').

% The verdict's answer, and with it what the verdict rests on.
answer(with_basis(Answer, basis(Shown, Evidence, Behaviour, NotRun, Doubts), Accepted)) :-
    verdict:answer(Answer),
    accepted(Accepted),
    (   fact(constraint(Id, task_shown, _, _)), status(Id, satisfied), \+ fact(task(any))
    ->  Shown = true, ( member(Asked, [change, tests]), fact(task(Asked)) -> evidence(Evidence) ; Evidence = [] )
    ;   Shown = false, Evidence = []
    ),
    ( changed(code, _) -> Behaviour = true ; fact(work_changed(_)) -> Behaviour = false ; Behaviour = unknown ),
    findall([Path, Name], (function(Path, Name, Runs), \+ has_one(Runs, [run, unmeasured])), NotRun),
    findall(Doubt, doubt(Evidence, Doubt), Doubts).

function(Path, Name, Runs) :- fact(changed_functions(Functions)), member(function(Path, _, Name, Runs), Functions).

doubt(_, functions_unmeasured) :-
    once((function(_, _, Runs), \+ memberchk(run, Runs), memberchk(unmeasured, Runs))).
doubt(Evidence, evidence_unmeasured) :-
    fact(task_tests(Tests, _)),
    once((member(test(Id, _, _, passed(Signs), _, _, _), Tests), memberchk(unmeasured, Signs),
          memberchk(showing(Id, work), Evidence))).
doubt(_, no_test_changed) :-
    \+ fact(task(_)), fact(contract(_, [])), fact(changed_functions(_)), \+ changed(tests, _).
