from ledger.actions import Action
from ledger.recovery.replay import on_subjects_changed, replayers
from ledger.verification.runs import tenant_checks
from memory import replay, subjects

replayers[Action.HOLD_PLACED] = replay.place_hold
replayers[Action.HOLD_RELEASED] = replay.release_hold
on_subjects_changed.append(subjects.touch)
tenant_checks.append(replay.check_holds)
