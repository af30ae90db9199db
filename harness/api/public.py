"""Every name that `harness` exports."""

from harness.api.case import Case as Case
from harness.api.inventory import Inventory as Inventory
from harness.api.records import Call as Call
from harness.api.records import Finding as Finding
from harness.api.records import Hop as Hop
from harness.api.records import Task as Task
from harness.api.result import Result as Result
from harness.api.session import Session as Session
from harness.api.session import matrix as matrix
from harness.api.session import run as run
from harness.errors import HarnessError as HarnessError
from harness.errors import InputError as InputError
from harness.runner.case import Stub as Stub
from harness.trace.values import Hidden as Hidden
from harness.trace.values import Opaque as Opaque
