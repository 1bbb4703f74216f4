# Each study as a target of its own name, unless a rule has that.

for study in STUDIES.settings:
    if not ENGINE.has_rule(study):

        rule:
            name:
                study
            input:
                PLAN.targets([study]),
