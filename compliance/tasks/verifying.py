from functools import partial

from django.db import transaction

from compliance import verifying
from ledger.actions import Action
from ledger.recovery.replay import replayers
from ledger.verification.runs import tenant_checks, tenant_omissions

tenant_checks.append(verifying.check)
tenant_omissions.append(verifying.left_out)
# Only a repair replays a chain's first entry. Mending waits for the commit, by when the repair's gap is recorded.
replayers[Action.TENANT_CREATED] = lambda tenant_id, said, time: transaction.on_commit(
    partial(verifying.mend, tenant_id)
)
