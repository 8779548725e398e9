@echo off
rem Opens Threadline's page. The first time, it installs Threadline from the folder above this one.
setlocal
title Threadline
set "VENV=%LOCALAPPDATA%\Threadline-program"

rem The marker is written last, so that an interrupted installation is begun again.
if not exist "%VENV%\installed" (
    echo Installing Threadline. This happens once, and needs the internet.
    py -3 -m venv --clear "%VENV%" || goto no_python
    "%VENV%\Scripts\python.exe" -m pip install "%~dp0.." || goto failed
    type nul > "%VENV%\installed"
)
echo Keep this window open while you work.
"%VENV%\Scripts\threadline-page.exe" || goto failed
exit /b 0

:no_python
echo Threadline needs Python 3.11 or later. Install it from python.org, then double-click again.
:failed
pause
exit /b 1
