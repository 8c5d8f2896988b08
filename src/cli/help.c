#include "cli/arguments.h"

#define SET_HELP                                                              \
    "  --set KEY=VALUE      change a key of the scene, as in time.end=5 or\n" \
    "                       bodies.slab.mass=1e6; list entries go by their name\n"

const char *const help_texts[] = {
    [COMMAND_RUN] =
        "usage: talus run SCENE [options] [PETSc options]\n\n"
        "Simulates a scene, alone or under mpirun or srun, with the same result.\n\n"
        "  -o DIR               where the files go; by default the scene's name with .run\n" SET_HELP
        "  --resume             continue from DIR's checkpoint, or start if there is none\n"
        "  --force              replace the run that DIR holds\n"
        "  --max-wall-time TIME checkpoint and stop before this much time has passed, as for\n"
        "                       sbatch: MM, MM:SS, HH:MM:SS, D-HH, D-HH:MM or D-HH:MM:SS\n"
        "  --export-problem N   write step N's contact problem to DIR/problem-N.h5, as FCLIB\n"
        "  --device KIND        where the solves run: cpu (default), gpu, or opencl for any\n"
        "                       OpenCL device; see talus devices\n"
        "  --kernel NAME        avx512, avx2 or plain, instead of the fastest\n"
        "  --check-invariants   check the distributed data in every step (slow)\n"
        "  -log_view            PETSc's table of where the time went\n\n"
        "SIGUSR1, SIGTERM and SIGINT stop the run with a checkpoint.\n",
    [COMMAND_CHECK] = "usage: talus check SCENE [options]\n\n"
                      "Validates a scene and its files, and prints its counts, its memory and the\n"
                      "number of ranks that it can use.\n\n" SET_HELP
                      "  --device KIND        as for a run; the device need not be present\n",
    [COMMAND_SOLVE] =
        "usage: talus solve PROBLEM.h5 [options] [PETSc options]\n\n"
        "Solves an FCLIB problem from zero impulses, and prints a report as JSON.\n"
        "Under mpirun or srun, the ranks share it.\n\n"
        "  --solver NAME        accelerated-gs (default), gauss-seidel, jacobi, apgd, gpminres,\n"
        "                       spg, kucera, cpg, newton or multigrid\n"
        "  --friction LAW       coulomb (default), relaxed, none, pyramid, polygon, box, prism\n"
        "                       or cylinder\n"
        "  --tolerance T        on the residual; by default 1e-6\n"
        "  --max-iterations N   by default 100000\n"
        "  --set KEY=VALUE      any other key of a scene's solver, as in omega=1.2\n"
        "  -o SOLUTION.h5       write /solution/r, u and v\n"
        "  --history FILE.csv   write a row of measures for each iteration\n"
        "  --reference FILE.h5  add the velocity error against this solution to the history\n",
    [COMMAND_STATUS] = "usage: talus status DIR\n\n"
                       "Prints one word: running, stopped, finished or failed. A job that was killed\n"
                       "has failed, and can be resumed.\n",
    [COMMAND_DUMP] = "usage: talus dump DIR [options]\n\n"
                     "Prints the particles of a run's last state as CSV, in order of id.\n\n"
                     "  --frame N            those of frame N instead, counting from 0\n"
                     "  --contacts           the contacts that bear load, with the force on body a\n"
                     "  --stress             each particle's stress and coordination\n"
                     "  --format NAME        csv (default), lammps (a text dump, for OVITO and read_dump)\n"
                     "                       or lammps-data (for read_data)\n",
    [COMMAND_REPORT] = "usage: talus report DIR [-o PAGE.html]\n\n"
                       "Writes one HTML page of a run's warnings, plots and timings, with a picture; by\n"
                       "default DIR/report.html. It needs Python, with NumPy, PyYAML and Matplotlib.\n",
    [COMMAND_SCHEMA] = "usage: talus schema\n\n"
                       "Prints the JSON Schema of a scene file, with which editors complete and check it.\n",
    [COMMAND_DEVICES] =
        "usage: talus devices\n\n"
        "Lists the devices of this node, each with the values of --device that may choose it.\n",
    [COMMAND_NONE] =
        "Talus simulates rigid bodies with exact frictional contact, on any number of MPI ranks.\n\n"
        "  talus run SCENE      simulate a scene\n"
        "  talus check SCENE    validate it, and print what it needs\n"
        "  talus solve FILE     solve a contact problem in the FCLIB format\n"
        "  talus status DIR     say whether a run is running, stopped, finished or failed\n"
        "  talus dump DIR       print a run's particles as CSV\n"
        "  talus report DIR     write one HTML page about a run\n"
        "  talus schema         print the JSON Schema of a scene file\n"
        "  talus devices        list the GPUs and other devices that a run can solve on\n"
        "  talus COMMAND --help\n"
        "  talus --version\n\n"
        "Exit status: 0 done, or stopped with a checkpoint; 1 failed while running;\n"
        "2 bad usage or input; 3 tolerance not reached, by solve or with solver.strict.\n"};
