"""For `spack dev-build talus@0.1.0` in a checkout."""
from spack.package import depends_on, extends, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Talus(CMakePackage):  # type: ignore[misc]
    """Millions of rigid bodies with exact frictional contact and joints, over MPI ranks."""

    has_code = False
    license("MIT")
    version("0.1.0")
    variant("python", default=True, description="Make the Python package loadable")

    depends_on("c", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("opencl-c-headers", type="build")
    for needed in "mpi", "petsc@3.18: +mpi +double ~complex", "hdf5 +mpi", "metis", "libyaml", "qhull", "zlib-api", "glib":
        depends_on(needed)

    extends("python@3.10:", when="+python")
    for needed in "py-numpy@1.23:", "py-pyyaml", "py-tqdm", "py-h5py":
        depends_on(needed, type="run", when="+python")

    def cmake_args(self) -> list[str]:
        arguments = [self.define("BUILD_TESTING", False)]
        if self.spec.satisfies("+python"):
            arguments.append(self.define("TALUS_PYTHON_DIR", self.spec["python"].package.platlib))
        return arguments
