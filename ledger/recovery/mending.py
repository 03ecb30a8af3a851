"""Catching a tenant up with its anchors, after a restore or after tampering."""

from dataclasses import dataclass

from ledger import anchors, chain, links
from ledger.actions import Action
from ledger.actors import ADMINS, Actor
from ledger.anchor_storage import Shelf
from ledger.errors import Conflict
from ledger.models.anchors import Anchor
from ledger.models.tenants import Tenant
from ledger.proofs.errors import ProofError
from ledger.recovery.relink import relink
from ledger.recovery.replay import replay
from ledger.verification import anchored

NO_ANCHORS = (
    "Without the anchors, what was erased since the backup would come back. Bring them back first; "
    "if they are lost for good, restore with --without-anchors and repeat those erasures."
)
DAMAGED_ANCHORS = "Put back a good copy of the tenant's folder in the anchor storage, or move it aside."


@dataclass(frozen=True)
class Mended:
    """`restored`, `moved` and `discarded` count entries. `lost` counts records."""

    restored: int
    moved: int
    discarded: int
    lost: int

    def __str__(self) -> str:
        return (
            f"{self.restored} entries put back from the anchors, {self.moved} moved, "
            f"{self.discarded} discarded as not genuine; {self.lost} records lost"
        )


def repair(*, actor: Actor) -> Mended:
    """Put the anchored entries back, void forged ones, and make every row agree with the chain."""
    anchors.try_publishing(actor.tenant_id)  # so that as little as possible rests on the database's word
    return _mend(Action.LEDGER_REPAIRED, actor, replay_all=True, without_anchors=False)


def catch_up(*, actor: Actor, without_anchors: bool = False) -> Mended:
    """After a restore: append the anchored entries that the backup lacks, and replay them.

    `without_anchors` accepts that they are lost. What is signed from then on may contradict old checkpoints.
    """
    return _mend(Action.BACKUP_RESTORED, actor, replay_all=False, without_anchors=without_anchors)


def _mend(action: Action, actor: Actor, *, replay_all: bool, without_anchors: bool) -> Mended:
    actor.require(ADMINS)
    tenant = Tenant.objects.get(id=actor.tenant_id)
    shelf = Shelf(tenant)
    try:
        remembered, tree = anchored.remembered(tenant, shelf), shelf.tree(shelf.checkpoint())
        if anchors_lost := bool(remembered and tree.size < remembered.size):
            if not without_anchors:
                raise Conflict(f"The anchor storage lacks the last checkpoint of {tenant.name}. {NO_ANCHORS}")
            Anchor.objects.filter(tenant=tenant).delete()
            anchors.try_publishing(tenant.pk)
            tree = shelf.tree(shelf.checkpoint())
        with chain.writing(tenant.pk):
            had = links.length(tenant.pk)
            mending = relink(tenant.pk, tree)
            gap = [had if mending.first_changed is None else mending.first_changed, links.length(tenant.pk)]
            lost = replay(0 if replay_all else gap[0], actor=actor)
            mended = Mended(mending.restored, mending.moved, mending.discarded, lost)
            chain.append(action, tenant.ref, actor=actor, gap=gap, anchors_lost=anchors_lost, **vars(mended))
    except ProofError as error:
        raise Conflict(f"The anchors of {tenant.name} are damaged: {error}. {DAMAGED_ANCHORS}") from None
    anchors.publish(tenant.pk)
    return mended
