"%PREFIX%\python.exe" -I "%PREFIX%\setup\finish.py"
exit /b %ERRORLEVEL%
