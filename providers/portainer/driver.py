"""The type that the driver serves."""

from providers.driver.model import Driver
from providers.portainer import session
from providers.portainer.gpu import KubernetesGpu

DRIVER = Driver(session.FIELDS, session.connect, data_sources=(KubernetesGpu,))
