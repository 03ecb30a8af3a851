"""Catching a tenant up with its anchors, after a restore or after tampering."""

from dataclasses import dataclass

from ledger import anchors, chain, links
from ledger.actions import Action
from ledger.actors import ADMINS, Actor
from ledger.anchor_storage import Shelf
from ledger.errors import Conflict
from ledger.models.tenants import Tenant
from ledger.proofs.errors import ProofError
from ledger.recovery.relink import relink
from ledger.recovery.replay import replay
from ledger.verification import anchored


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
    return _mend(Action.LEDGER_REPAIRED, actor, replay_all=True, without_anchors=False)


def catch_up(*, actor: Actor, without_anchors: bool = False) -> Mended:
    """After a restore: append the anchored entries that the backup lacks, and replay them."""
    return _mend(Action.BACKUP_RESTORED, actor, replay_all=False, without_anchors=without_anchors)


def _mend(action: Action, actor: Actor, *, replay_all: bool, without_anchors: bool) -> Mended:
    actor.require(ADMINS)
    tenant = Tenant.objects.get(id=actor.tenant_id)
    shelf = Shelf(tenant)
    try:
        with chain.writing(tenant.pk):
            remembered, tree = anchored.remembered(tenant, shelf), shelf.tree(shelf.checkpoint())
            if remembered and tree.size < remembered.size and not without_anchors:
                raise ProofError(f"the checkpoint of {remembered.size} entries is not there")
            had = links.length(tenant.pk)
            mending = relink(tenant.pk, tree)
            gap = [had if mending.first_changed is None else mending.first_changed, links.length(tenant.pk)]
            lost = replay(0 if replay_all else gap[0], actor=actor)
            mended = Mended(mending.restored, mending.moved, mending.discarded, lost)
            chain.append(action, tenant.ref, actor=actor, gap=gap, **vars(mended))
    except ProofError as error:
        raise Conflict(f"The anchors of {tenant.name} cannot be relied on: {error}.") from None
    anchors.publish(tenant.pk)
    return mended
